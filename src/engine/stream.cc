#include "engine/stream.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "base/thread_pool.h"
#include "engine/engine.h"

namespace neuropulse {
namespace {

constexpr size_t kBatchRecords = 240;

struct Batch {
  explicit Batch(size_t features) : records(kBatchRecords, features) {}

  MatrixBuffer records;
  std::vector<uint16_t> labels = std::vector<uint16_t>(kBatchRecords);
  std::vector<Verdict> verdicts = std::vector<Verdict>(kBatchRecords);
  size_t size = 0;
  size_t number = 0;
};

class Stream {
 public:
  Stream(RecordSource& source, const VerdictSink& sink) : source_(source), sink_(sink) {}

  // Returns false when there is nothing more to score.
  bool Read(Batch& batch) {
    const std::scoped_lock lock(read_mutex_);
    batch.size = 0;
    batch.number = batches_read_++;
    const Matrix records = batch.records.Top(kBatchRecords);
    try {
      while (!ended_ && batch.size < kBatchRecords) {
        ended_ = !source_.Next(records[batch.size], batch.labels[batch.size]);
        batch.size += ended_ ? 0 : 1;
      }
    } catch (...) {
      read_error_ = std::current_exception();
      ended_ = true;
    }
    return batch.size > 0;
  }

  // Returns false once the sink has thrown.
  bool Deliver(const Batch& batch) {
    std::unique_lock lock(sink_mutex_);
    turn_.wait(lock, [&] { return batches_delivered_ == batch.number || sink_error_; });
    try {
      if (!sink_error_) {
        sink_(std::span(batch.verdicts).first(batch.size),
              std::span(batch.labels).first(batch.size));
      }
    } catch (...) {
      sink_error_ = std::current_exception();
    }
    ++batches_delivered_;
    turn_.notify_all();
    return !sink_error_;
  }

  void Finish() const {
    if (sink_error_) std::rethrow_exception(sink_error_);
    if (read_error_) std::rethrow_exception(read_error_);
  }

 private:
  RecordSource& source_;
  std::mutex read_mutex_;
  size_t batches_read_ = 0;
  bool ended_ = false;
  std::exception_ptr read_error_;

  const VerdictSink& sink_;
  std::mutex sink_mutex_;
  std::condition_variable turn_;
  size_t batches_delivered_ = 0;
  std::exception_ptr sink_error_;
};

}  // namespace

void ScoreStream(const ModelData& model, RecordSource& source, size_t threads,
                 const VerdictSink& sink) {
  Stream stream(source, sink);
  ThreadPool(std::min(threads, kMaxScoringThreads)).Run([&](size_t /*worker*/) {
    Engine engine(model);
    Batch batch(model.encoder.features());
    while (stream.Read(batch)) {
      engine.Score(batch.records.Top(batch.size), batch.verdicts);
      if (!stream.Deliver(batch)) break;
    }
  });
  stream.Finish();
}

}  // namespace neuropulse
