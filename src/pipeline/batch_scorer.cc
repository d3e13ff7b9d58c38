#include "pipeline/batch_scorer.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "snn/inference/stream.h"

namespace neuropulse {
namespace {

constexpr size_t kBatchUpdates = 3840;
constexpr size_t kPartRecords = 48;
constexpr size_t kFewestForThreads = 256;

}  // namespace

BatchScorer::BatchScorer(const ModelData& model, const RunOptions& options, ScoredUpdateSink sink)
    : sink_(std::move(sink)),
      pool_(std::min(ThreadCount(options.threads), kMaxScoringThreads)),
      records_(kBatchUpdates, model.encoder.features()),
      verdicts_(kBatchUpdates) {
  for (size_t worker = 0; worker < pool_.size(); ++worker)
    engines_.emplace_back(model, options.engine);
}

void BatchScorer::CountInto(std::vector<Workload>& parts) {
  parts.resize(engines_.size());
  for (size_t i = 0; i < parts.size(); ++i) engines_[i].CountInto(&parts[i]);
}

void BatchScorer::Add(FlowUpdate&& update, std::span<const float> record) {
  std::ranges::copy(record, records_.Rows(updates_.size(), 1)[0].begin());
  updates_.push_back(std::move(update));
  if (updates_.size() == kBatchUpdates) Flush();
}

void BatchScorer::Flush() {
  std::vector<FlowUpdate> updates = std::exchange(updates_, {});
  std::atomic<size_t> next = 0;
  const auto score = [&](size_t worker) {
    for (size_t first; (first = next.fetch_add(kPartRecords)) < updates.size();) {
      engines_[worker].Score(records_.Rows(first, std::min(kPartRecords, updates.size() - first)),
                             std::span(verdicts_).subspan(first));
    }
  };
  updates.size() < kFewestForThreads ? score(0) : pool_.Run(score);
  for (size_t i = 0; i < updates.size(); ++i)
    sink_(updates[i], records_.Rows(i, 1)[0], verdicts_[i]);
  updates.clear();
  updates_ = std::move(updates);
}

}  // namespace neuropulse
