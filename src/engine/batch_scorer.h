#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "engine/engine.h"
#include "traffic/look.h"

namespace neuropulse {

using ScoredLookSink =
    std::function<void(const Look& look, std::span<const float> record, const Verdict& verdict)>;

// Scores records of traffic on several threads. The sink gets them in order, on the caller's.
class BatchScorer {
 public:
  // `model` must outlive the scorer.
  BatchScorer(const ModelData& model, const RunOptions& options, ScoredLookSink sink);

  // One for each thread. They must outlive the scorer's last Flush().
  void CountInto(std::vector<Workload>& parts);

  void Add(Look&& look, std::span<const float> record);
  void Flush();

 private:
  ScoredLookSink sink_;
  ThreadPool pool_;
  std::deque<Engine> engines_;
  std::vector<Look> looks_;
  MatrixBuffer records_;
  std::vector<Verdict> verdicts_;
};

}  // namespace neuropulse
