#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "snn/model/model_data.h"
#include "snn/training/optimizer.h"

namespace neuropulse {

// Runs batches through a model on several threads. Each thread always gets the same part of a
// batch, so the result depends on the number of threads but not on their timing.
class Stepper {
 public:
  // In place of the cross-entropy: turns the logits of a row of the batch into their gradient,
  // times `scale`, and returns the loss. Several threads call it.
  using OtherLoss = std::function<double(size_t row, std::span<float> logits, float scale)>;

  // `model` and `pool` must outlive the stepper.
  Stepper(ModelData& model, const Settings::Training& settings, ThreadPool& pool);

  // The threads that a batch of this size keeps busy, up to `requested`, where 0 is all cores.
  static size_t Threads(size_t batch, size_t requested);

  // One step of the optimiser on the mean cross-entropy, which it returns. `steps_left` come
  // before the next call of Coactivity().
  double Step(const Examples& batch, double learning_rate, size_t steps_left = 0,
              const OtherLoss& other = {});

  // The moving average of Eq. 14, laid out as the weights are.
  Floats Coactivity() const;

  Optimizer& optimizer() { return optimizer_; }

 private:
  struct Worker {
    Network network;
    Floats coactivity;  // Its part of the average, before the factor (1 - gamma) / batch.
    double loss = 0;
  };

  ModelData& model_;
  ThreadPool& pool_;
  size_t tile_;
  std::vector<Worker> workers_;
  std::vector<Floats> gradients_;
  Optimizer optimizer_;
  uint64_t steps_ = 0;
  size_t batch_size_ = 1;
};

}  // namespace neuropulse
