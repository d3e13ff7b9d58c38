#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/thread_pool.h"
#include "model/model_data.h"
#include "training/examples.h"
#include "training/optimizer.h"

namespace neuropulse {

// Runs batches through a model on several threads. Each thread always gets the same part of a
// batch, so the result depends on the number of threads but not on their timing.
class Stepper {
 public:
  // `model` must outlive the stepper.
  Stepper(ModelData& model, size_t threads);

  // One step of the optimiser on the mean cross-entropy, which it returns.
  double Step(const Examples& batch, double learning_rate);

  // [examples, classes]
  MatrixBuffer Logits(const Examples& examples);

 private:
  // Calls job(worker, first, count) for tiles that cover `records`.
  template <typename Job>
  void ForEachTile(size_t records, const Job& job);

  ModelData& model_;
  size_t tile_;
  ThreadPool pool_;
  std::vector<Network> networks_;
  std::vector<Floats> gradients_;
  std::vector<double> losses_;
  Optimizer optimizer_;
  uint64_t steps_ = 0;
};

}  // namespace neuropulse
