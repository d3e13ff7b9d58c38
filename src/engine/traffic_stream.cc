#include "engine/traffic_stream.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/thread_pool.h"
#include "engine/engine.h"
#include "engine/stream.h"

namespace neuropulse {
namespace {

constexpr size_t kBatchLooks = 3840;
constexpr size_t kPartRecords = 48;

class BatchScorer {
 public:
  BatchScorer(const ModelData& model, const RunOptions& options, const ScoredLookSink& sink)
      : sink_(sink),
        pool_(std::min(ThreadCount(options.threads), kMaxScoringThreads)),
        records_(kBatchLooks, model.encoder.features()),
        verdicts_(kBatchLooks) {
    for (size_t worker = 0; worker < pool_.size(); ++worker)
      engines_.emplace_back(model, options.engine);
  }

  // One for each thread. They must outlive the scorer's last Flush().
  void CountInto(std::vector<Workload>& parts) {
    parts.resize(engines_.size());
    for (size_t i = 0; i < parts.size(); ++i) engines_[i].CountInto(&parts[i]);
  }

  void Add(Look&& look, std::span<const float> record) {
    std::ranges::copy(record, records_.Rows(looks_.size(), 1)[0].begin());
    looks_.push_back(std::move(look));
    if (looks_.size() == kBatchLooks) Flush();
  }

  void Flush() {
    const std::vector<Look> looks = std::exchange(looks_, {});
    std::atomic<size_t> next = 0;
    pool_.Run([&](size_t worker) {
      for (size_t first; (first = next.fetch_add(kPartRecords)) < looks.size();) {
        engines_[worker].Score(records_.Rows(first, std::min(kPartRecords, looks.size() - first)),
                               std::span(verdicts_).subspan(first));
      }
    });
    for (size_t i = 0; i < looks.size(); ++i) sink_(looks[i], records_.Rows(i, 1)[0], verdicts_[i]);
    looks_.reserve(kBatchLooks);
  }

 private:
  const ScoredLookSink& sink_;
  ThreadPool pool_;
  std::deque<Engine> engines_;
  std::vector<Look> looks_;
  MatrixBuffer records_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

void ScoreTraffic(const ModelData& model, const Input& input, FlowLabels* labels,
                  const RunOptions& options, const ScoredLookSink& sink, Workload* workload) {
  if (!model.schema.is_traffic)
    Fail("this model was trained on a table, so it cannot score traffic");
  std::vector<Workload> parts;
  BatchScorer scorer(model, options, sink);
  if (workload != nullptr) scorer.CountInto(parts);
  try {
    ReadTraffic(
        input, labels, [&](Look&& look, auto record) { scorer.Add(std::move(look), record); },
        options.progress);
  } catch (const Error&) {
    scorer.Flush();  // It is empty if the sink has thrown.
    throw;
  }
  scorer.Flush();
  for (const Workload& part : parts) *workload += part;
}

}  // namespace neuropulse
