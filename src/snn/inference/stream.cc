#include "snn/inference/stream.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "base/thread_pool.h"
#include "snn/inference/engine.h"
#include "snn/inference/explainer.h"
#include "snn/inference/spare_engines.h"

namespace neuropulse {
namespace {

// A fast thread may run this many batches ahead of a slow one before it has to wait.
constexpr size_t kBatchesForThread = 4;

struct Batch {
  MatrixBuffer records;
  MatrixBuffer logits;
  std::array<uint16_t, kBatchRecords> labels{};
  std::array<Verdict, kBatchRecords> verdicts{};
  std::array<std::vector<Reason>, kBatchRecords> reasons{};
  size_t size = 0;
  bool scored = false;
};

// Batches go round a ring: read in order, scored in any order, delivered in order.
class Stream {
 public:
  Stream(RecordSource& source, const VerdictSink& sink, size_t threads, const Schema& schema)
      : source_(source),
        sink_(sink),
        ring_(threads * kBatchesForThread,
              {{kBatchRecords, schema.features.size()}, {kBatchRecords, schema.classes.size()}}) {}

  // Returns null when there is nothing more to score.
  Batch* Read() {
    const std::scoped_lock lock(read_mutex_);
    if (ended_ || !WaitForRoom()) return nullptr;
    Batch& batch = ring_[batches_read_++ % ring_.size()];
    batch.size = 0;
    try {
      while (!ended_ && batch.size < kBatchRecords) {
        ended_ = !source_.Next(batch.records.Rows(batch.size, 1)[0], batch.labels[batch.size]);
        batch.size += ended_ ? 0 : 1;
      }
    } catch (...) {
      read_error_ = std::current_exception();
      ended_ = true;
    }
    return batch.size > 0 ? &batch : nullptr;
  }

  // Passes on every batch whose turn has come.
  void Deliver(Batch& scored) {
    const std::scoped_lock lock(sink_mutex_);
    scored.scored = true;
    try {
      while (!sink_error_) {
        Batch& next = ring_[batches_delivered_ % ring_.size()];
        if (!std::exchange(next.scored, false)) break;
        sink_({next.records.Top(next.size), std::span(next.labels).first(next.size),
               std::span(next.verdicts).first(next.size), next.logits.Top(next.size),
               std::span(next.reasons).first(next.size)});
        ++batches_delivered_;
      }
    } catch (...) {
      sink_error_ = std::current_exception();
    }
    room_.notify_all();
  }

  void Finish() const {
    if (sink_error_) std::rethrow_exception(sink_error_);
    if (read_error_) std::rethrow_exception(read_error_);
  }

 private:
  // Returns false once the sink has thrown.
  bool WaitForRoom() {
    std::unique_lock lock(sink_mutex_);
    room_.wait(lock,
               [&] { return batches_read_ - batches_delivered_ < ring_.size() || sink_error_; });
    return !sink_error_;
  }

  RecordSource& source_;
  std::mutex read_mutex_;
  size_t batches_read_ = 0;
  bool ended_ = false;
  std::exception_ptr read_error_;

  const VerdictSink& sink_;
  std::mutex sink_mutex_;
  std::condition_variable room_;
  size_t batches_delivered_ = 0;
  std::exception_ptr sink_error_;

  std::vector<Batch> ring_;
};

}  // namespace

void ScoreStream(const ModelData& model, RecordSource& source, const RunOptions& options,
                 const VerdictSink& sink, const StreamOptions& more) {
  ThreadPool pool(std::min(ThreadCount(options.threads), kMaxScoringThreads));
  Stream stream(source, sink, pool.size(), model.schema);
  SpareEngines own(model);
  SpareEngines& spares = more.spares != nullptr ? *more.spares : own;
  std::vector<Workload> parts(pool.size());
  pool.Run([&](size_t worker) {
    std::unique_ptr<Engine> engine = spares.Take(options.engine);
    if (more.workload != nullptr) engine->CountInto(&parts[worker]);
    std::optional<Explainer> explainer;
    if (more.alerts == Alerts::kExplained) explainer.emplace(model, options.engine);
    while (Batch* batch = stream.Read()) {
      const ConstMatrix records = batch->records.Top(batch->size);
      engine->Score(records, batch->verdicts, batch->logits.Top(batch->size));
      for (size_t i = 0; explainer && i < batch->size; ++i) {
        batch->reasons[i].clear();
        if (batch->verdicts[i].alert) batch->reasons[i] = explainer->Explain(records[i], source);
      }
      stream.Deliver(*batch);
    }
    spares.Return(options.engine, std::move(engine));
  });
  stream.Finish();
  if (more.workload == nullptr) return;
  for (const Workload& part : parts) *more.workload += part;
}

}  // namespace neuropulse
