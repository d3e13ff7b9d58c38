#include "training/stepper.h"

#include <algorithm>
#include <numeric>

#include "training/loss.h"

namespace neuropulse {

Stepper::Stepper(ModelData& model, size_t threads)
    : model_(model),
      tile_(Network::TileSize(model.settings)),
      pool_(threads),
      networks_(threads, model.MakeNetwork({.records = tile_, .backward = true})),
      gradients_(threads, Floats(model.weights.size())),
      losses_(threads),
      optimizer_(networks_.front().layout(), model.settings.training, model.weights) {}

template <typename Job>
void Stepper::ForEachTile(size_t records, const Job& job) {
  pool_.Run([&](size_t worker) {
    const size_t end = records * (worker + 1) / pool_.size();
    for (size_t first = records * worker / pool_.size(); first < end; first += tile_) {
      job(worker, first, std::min(tile_, end - first));
    }
  });
}

double Stepper::Step(const Examples& batch, double learning_rate) {
  const float scale = 1 / static_cast<float>(batch.size());
  ++steps_;
  std::ranges::fill(losses_, 0);
  ForEachTile(batch.size(), [&](size_t worker, size_t first, size_t count) {
    Network& network = networks_[worker];
    const Matrix logits = network.Forward(model_.weights, batch.Rows(first, count), steps_);
    for (size_t i = 0; i < count; ++i) {
      losses_[worker] += CrossEntropy(logits[i], batch.labels[first + i], scale);
    }
    network.Backward({model_.weights, optimizer_.transposed(), gradients_[worker]}, logits, scale);
  });
  optimizer_.Step(gradients_, learning_rate, pool_);
  return std::accumulate(losses_.begin(), losses_.end(), 0.0);
}

MatrixBuffer Stepper::Logits(const Examples& examples) {
  MatrixBuffer logits(examples.size(), model_.schema.classes.size());
  ForEachTile(examples.size(), [&](size_t worker, size_t first, size_t count) {
    Copy(networks_[worker].Forward(model_.weights, examples.Rows(first, count)),
         logits.Rows(first, count));
  });
  return logits;
}

}  // namespace neuropulse
