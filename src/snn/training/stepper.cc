#include "snn/training/stepper.h"

#include <algorithm>
#include <cmath>

#include "snn/training/loss.h"

namespace neuropulse {

Stepper::Stepper(ModelData& model, const Settings::Training& settings, ThreadPool& pool)
    : model_(model),
      pool_(pool),
      tile_(Network::TileSize(model.settings)),
      workers_(pool.size(), {model.MakeNetwork({.records = tile_, .backward = true}),
                             Floats(model.weights.size())}),
      gradients_(pool.size(), Floats(model.weights.size())),
      optimizer_(workers_.front().network.layout(), settings, model.weights) {}

size_t Stepper::Threads(size_t batch, size_t requested) {
  constexpr size_t kFewestRecordsForThread = 8;
  constexpr size_t kMostThreads = 16;  // Each holds gradients, and in encoding a copy of a column.
  return std::clamp<size_t>(batch / kFewestRecordsForThread, 1,
                            std::min(ThreadCount(requested), kMostThreads));
}

double Stepper::Step(const Examples& batch, double learning_rate, size_t steps_left,
                     const OtherLoss& other) {
  // The average forgets quickly, so steps that would fade under this weight are not measured.
  constexpr double kFaded = 0.1;
  const auto gamma = static_cast<float>(model_.settings.learning.gamma);
  const bool measured = std::pow(gamma, steps_left) >= kFaded;
  const float scale = 1 / static_cast<float>(batch.size());
  batch_size_ = batch.size();
  ++steps_;
  pool_.Run([&](size_t index) {
    auto& [network, coactivity, loss] = workers_[index];
    loss = 0;
    if (measured) {
      // Without the floor, a synapse that fell silent would decay into slow subnormal numbers.
      for (float& sum : coactivity) sum *= sum > 1e-20F ? gamma : 0;
    }
    const size_t end = batch.size() * (index + 1) / pool_.size();
    for (size_t first = batch.size() * index / pool_.size(); first < end; first += tile_) {
      const size_t count = std::min(tile_, end - first);
      const Matrix logits = network.Forward(model_.weights, batch.Rows(first, count), steps_);
      if (measured) network.AddCoactivity(count, coactivity);
      for (size_t i = 0; i < count; ++i) {
        loss += other ? other(first + i, logits[i], scale)
                      : CrossEntropy(logits[i], batch.labels[first + i], scale);
      }
      network.Backward({model_.weights, optimizer_.transposed(), gradients_[index]}, logits, scale);
    }
  });
  optimizer_.Step(gradients_, learning_rate, pool_);
  double loss = 0;
  for (const Worker& worker : workers_) loss += worker.loss;
  return loss;
}

Floats Stepper::Coactivity() const {
  const auto factor =
      static_cast<float>((1 - model_.settings.learning.gamma) / static_cast<double>(batch_size_));
  Floats average(model_.weights.size());
  for (const Worker& worker : workers_) {
    for (size_t i = 0; i < average.size(); ++i) average[i] += factor * worker.coactivity[i];
  }
  return average;
}

}  // namespace neuropulse
