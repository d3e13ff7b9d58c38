#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "net/flow_update.h"
#include "snn/inference/engine.h"

namespace neuropulse {

using ScoredUpdateSink = std::function<void(const FlowUpdate& update, std::span<const float> record,
                                            const Verdict& verdict)>;

// Scores records of traffic on several threads. The sink gets them in order, on the caller's.
class BatchScorer {
 public:
  // `model` must outlive the scorer.
  BatchScorer(const ModelData& model, const RunOptions& options, ScoredUpdateSink sink);

  // One for each thread. They must outlive the scorer's last Flush().
  void CountInto(std::vector<Workload>& parts);

  void Add(FlowUpdate&& update, std::span<const float> record);
  void Flush();

 private:
  ScoredUpdateSink sink_;
  ThreadPool pool_;
  std::deque<Engine> engines_;
  std::vector<FlowUpdate> updates_;
  MatrixBuffer records_;
  std::vector<Verdict> verdicts_;
};

}  // namespace neuropulse
