#include "snn/inference/scheduler.h"

#include <array>
#include <exception>
#include <optional>
#include <utility>

#include "base/thread_pool.h"
#include "snn/inference/engine.h"
#include "snn/inference/explainer.h"
#include "snn/inference/spare_engines.h"

namespace neuropulse {

struct Scheduler::Batch {
  MatrixBuffer records;
  MatrixBuffer logits;
  std::array<uint16_t, kBatchRecords> labels{};
  std::array<Verdict, kBatchRecords> verdicts{};
  std::array<std::vector<Reason>, kBatchRecords> reasons{};
  size_t size = 0;
  bool is_scored = false;
  std::exception_ptr failure = {};
};

struct Scheduler::Worker {
  std::unique_ptr<Engine> engine;
  std::unique_ptr<Explainer> explainer;
  Workload workload;
};

Scheduler::Scheduler(const ModelData& model, const RunOptions& options, VerdictSink sink,
                     const StreamOptions& more, const RecordSource* source)
    : model_(model),
      kind_(options.engine),
      sink_(std::move(sink)),
      more_(more),
      source_(source),
      workers_(std::min(ThreadCount(options.threads), kMaxScoringThreads)) {
  // A thread may run this many batches ahead of a slow one. Alone, it keeps one in its cache.
  constexpr size_t kBatchesForThread = 8;
  ring_.resize(workers_.size() == 1 ? 1 : workers_.size() * kBatchesForThread);
}

Scheduler::~Scheduler() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.notify_all();
  threads_.clear();
  for (Worker& worker : workers_) {
    if (more_.spares != nullptr && worker.engine)
      more_.spares->Return(kind_, std::move(worker.engine));
  }
}

Scheduler::Batch& Scheduler::BatchAt(size_t number) {
  std::unique_ptr<Batch>& batch = ring_[number % ring_.size()];
  if (!batch) {
    batch = std::make_unique<Batch>(MatrixBuffer(kBatchRecords, model_.schema.features.size()),
                                    MatrixBuffer(kBatchRecords, model_.schema.classes.size()));
  }
  return *batch;
}

std::span<float> Scheduler::Next() {
  Batch& batch = BatchAt(submitted_);
  return batch.records.Rows(batch.size, 1)[0];
}

void Scheduler::Add(uint16_t label) {
  Batch& batch = BatchAt(submitted_);
  batch.labels[batch.size++] = label;
  if (batch.size < kBatchRecords) return;
  if (threads_.size() + 1 < workers_.size())
    threads_.emplace_back([this, &worker = workers_[threads_.size() + 1]] { Serve(worker); });
  Submit();
  has_work_.notify_one();
  Deliver(submitted_ + 1 - std::min(submitted_ + 1, ring_.size()));
}

void Scheduler::Flush() {
  if (has_failed_) return;
  if (const auto& batch = ring_[submitted_ % ring_.size()]; batch && batch->size > 0) Submit();
  Deliver(submitted_);
  if (more_.workload == nullptr) return;
  for (Worker& worker : workers_) *more_.workload += std::exchange(worker.workload, {});
}

void Scheduler::Submit() {
  const std::scoped_lock lock(mutex_);
  ++submitted_;
}

// Passes on the batches that are ready, and at least those before `up_to`.
void Scheduler::Deliver(size_t up_to) {
  has_failed_ = true;
  for (; delivered_ < submitted_; ++delivered_) {
    Batch& batch = BatchAt(delivered_);
    std::unique_lock lock(mutex_);
    while (!batch.is_scored && delivered_ < up_to)
      taken_ < submitted_ ? ScoreNext(workers_[0], lock) : has_result_.wait(lock);
    if (!std::exchange(batch.is_scored, false)) break;
    lock.unlock();
    if (batch.failure) std::rethrow_exception(batch.failure);
    const size_t size = std::exchange(batch.size, 0);
    sink_({batch.records.Top(size), std::span(batch.labels).first(size),
           std::span(batch.verdicts).first(size), batch.logits.Top(size),
           std::span(batch.reasons).first(size)});
  }
  has_failed_ = false;
}

void Scheduler::ScoreNext(Worker& worker, std::unique_lock<std::mutex>& lock) {
  Batch& batch = BatchAt(taken_++);
  lock.unlock();
  try {
    if (!worker.engine) {
      worker.engine = more_.spares != nullptr ? more_.spares->Take(kind_)
                                              : std::make_unique<Engine>(model_, kind_);
      if (more_.workload != nullptr) worker.engine->CountInto(&worker.workload);
      if (more_.alerts == Alerts::kExplained)
        worker.explainer = std::make_unique<Explainer>(model_, kind_);
    }
    const ConstMatrix records = batch.records.Top(batch.size);
    worker.engine->Score(records, batch.verdicts, batch.logits.Top(batch.size));
    for (size_t i = 0; worker.explainer && i < batch.size; ++i) {
      batch.reasons[i].clear();
      if (batch.verdicts[i].alert)
        batch.reasons[i] = worker.explainer->Explain(records[i], *source_);
    }
  } catch (...) {
    batch.failure = std::current_exception();
  }
  lock.lock();
  batch.is_scored = true;
}

void Scheduler::Serve(Worker& worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return is_stopping_ || taken_ < submitted_; });
    if (is_stopping_) return;
    ScoreNext(worker, lock);
    has_result_.notify_one();
  }
}

void ScoreStream(const ModelData& model, RecordSource& source, const RunOptions& options,
                 const VerdictSink& sink, const StreamOptions& more) {
  Scheduler scheduler(model, options, sink, more, &source);
  try {
    for (uint16_t label = 0; source.Next(scheduler.Next(), label);) scheduler.Add(label);
  } catch (...) {
    scheduler.Flush();
    throw;
  }
  scheduler.Flush();
}

}  // namespace neuropulse
