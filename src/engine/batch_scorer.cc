#include "engine/batch_scorer.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/stream.h"

namespace neuropulse {
namespace {

constexpr size_t kBatchLooks = 3840;
constexpr size_t kPartRecords = 48;
constexpr size_t kFewestForThreads = 256;

}  // namespace

BatchScorer::BatchScorer(const ModelData& model, const RunOptions& options, ScoredLookSink sink)
    : sink_(std::move(sink)),
      pool_(std::min(ThreadCount(options.threads), kMaxScoringThreads)),
      records_(kBatchLooks, model.encoder.features()),
      verdicts_(kBatchLooks) {
  for (size_t worker = 0; worker < pool_.size(); ++worker)
    engines_.emplace_back(model, options.engine);
}

void BatchScorer::CountInto(std::vector<Workload>& parts) {
  parts.resize(engines_.size());
  for (size_t i = 0; i < parts.size(); ++i) engines_[i].CountInto(&parts[i]);
}

void BatchScorer::Add(Look&& look, std::span<const float> record) {
  std::ranges::copy(record, records_.Rows(looks_.size(), 1)[0].begin());
  looks_.push_back(std::move(look));
  if (looks_.size() == kBatchLooks) Flush();
}

void BatchScorer::Flush() {
  std::vector<Look> looks = std::exchange(looks_, {});
  std::atomic<size_t> next = 0;
  const auto score = [&](size_t worker) {
    for (size_t first; (first = next.fetch_add(kPartRecords)) < looks.size();) {
      engines_[worker].Score(records_.Rows(first, std::min(kPartRecords, looks.size() - first)),
                             std::span(verdicts_).subspan(first));
    }
  };
  looks.size() < kFewestForThreads ? score(0) : pool_.Run(score);
  for (size_t i = 0; i < looks.size(); ++i) sink_(looks[i], records_.Rows(i, 1)[0], verdicts_[i]);
  looks.clear();
  looks_ = std::move(looks);
}

}  // namespace neuropulse
