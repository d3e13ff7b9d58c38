#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "base/records.h"
#include "neuropulse/detect.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Some records in a row, with what is known of each.
struct Scored {
  ConstMatrix records;
  std::span<const uint16_t> labels;
  std::span<const Verdict> verdicts;
  ConstMatrix logits;
  std::span<const std::vector<Reason>> reasons;  // Each is empty unless it is an explained alert.
};

using VerdictSink = std::function<void(const Scored&)>;

enum class Alerts : uint8_t { kPlain, kExplained };

inline constexpr size_t kBatchRecords = 240;
// One thread adds the records, and cannot feed more than this.
inline constexpr size_t kMaxScoringThreads = 16;

struct StreamOptions {
  Alerts alerts = Alerts::kPlain;
  Workload* workload = nullptr;    // Each Flush() adds the work to it.
  SpareEngines* spares = nullptr;  // The model's, to take engines from and leave them in.
};

// Scores records in constant memory, for tables and traffic alike. Batches go round a ring: the
// caller fills them, any thread scores them, and the sink gets them in order, on the caller's
// thread. No thread starts before a batch is full. After the sink has thrown, it gets no more.
class Scheduler {
 public:
  // `model` must outlive it, and so must `source`, which names the categories in reasons.
  Scheduler(const ModelData& model, const RunOptions& options, VerdictSink sink,
            const StreamOptions& more = {}, const RecordSource* source = nullptr);
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // The most records that can wait for the sink.
  size_t capacity() const { return ring_.size() * kBatchRecords; }

  // Where to write the next record, before Add().
  std::span<float> Next();
  void Add(uint16_t label = kBenign);
  // Gives the sink all that was added.
  void Flush();

 private:
  struct Batch;
  struct Worker;

  Batch& BatchAt(size_t number);
  void Submit();
  void Deliver(size_t up_to);
  void ScoreNext(Worker& worker, std::unique_lock<std::mutex>& lock);
  void Serve(Worker& worker);

  const ModelData& model_;
  EngineKind kind_;
  VerdictSink sink_;
  StreamOptions more_;
  const RecordSource* source_;
  std::vector<std::unique_ptr<Batch>> ring_;
  std::vector<Worker> workers_;  // The first is the caller.
  size_t delivered_ = 0;         // Batches, as are the two below.
  bool has_failed_ = false;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_result_;
  size_t submitted_ = 0;
  size_t taken_ = 0;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

// Scores all of `source`. If it throws, the records before the failure reach the sink first.
void ScoreStream(const ModelData& model, RecordSource& source, const RunOptions& options,
                 const VerdictSink& sink, const StreamOptions& more = {});

}  // namespace neuropulse
