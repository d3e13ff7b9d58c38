#include "snn/training/consolidation.h"

#include <algorithm>
#include <utility>

#include "snn/model/softmax.h"

namespace neuropulse {
namespace {

// Tensors differ by orders of magnitude, so each is scaled by its own 95th percentile.
void AddHebbian(const Tensor& tensor, const Floats& coactivity, Floats& importance) {
  const Matrix omega = tensor.In(importance);
  if (!tensor.is_matrix) return Fill(omega, 1);
  std::vector<float> active = tensor.Packed(coactivity);
  std::erase(active, 0.0F);
  if (active.empty()) return;
  const auto high = active.begin() + static_cast<std::ptrdiff_t>(active.size() * 95 / 100);
  std::ranges::nth_element(active, high);
  for (size_t row = 0; row < omega.rows; ++row) {
    std::ranges::transform(
        omega[row], tensor.In(coactivity)[row], omega[row].begin(),
        [&](float old, float now) { return std::clamp(now / *high, old, 1.0F); });
  }
}

// The diagonal of the Fisher information. Between the two likeliest classes, which hold nearly all
// of the probability, it is p q x the squared gradient of the difference of their logits.
void AddFisher(const Examples& rows, Random& random, ModelData& model) {
  constexpr size_t kSamples = 128;
  Network network = model.MakeNetwork({.records = 1, .backward = true});
  const Floats transposed = network.layout().Transposed(model.weights);
  Floats gradients(model.weights.size());
  for (size_t sample = 0; sample < kSamples; ++sample) {
    const Matrix logits = network.Forward(model.weights, rows.Rows(random.Below(rows.size()), 1));
    const std::span<float> row = logits[0];
    Softmax(row);
    const auto first = std::ranges::max_element(row);
    const float p = std::exchange(*first, -1.0F);
    const auto second = std::ranges::max_element(row);
    const float share = std::max(p * *second, 1e-9F) / kSamples;
    std::ranges::fill(row, 0.0F);
    *first = 1;
    *second = -1;
    network.Backward({model.weights, transposed, gradients}, logits, 0);
    for (size_t i = 0; i < gradients.size(); ++i) {
      const float gradient = std::exchange(gradients[i], 0.0F);
      model.importance.fisher[i] += share * gradient * gradient;
    }
  }
}

void AddPath(const TaskTrace& trace, ModelData& model) {
  constexpr float kDamping = 0.01F;  // For weights that hardly moved.
  for (size_t i = 0; i < model.weights.size(); ++i) {
    const float change = model.weights[i] - trace.first_weights[i];
    model.importance.path[i] += std::max(trace.path[i], 0.0F) / (change * change + kDamping);
  }
}

}  // namespace

void Consolidate(const TaskTrace& trace, const Examples& rows, Random& random, ModelData& model) {
  const Network network = model.MakeNetwork();
  for (const Tensor& tensor : network.layout().tensors()) {
    AddHebbian(tensor, trace.coactivity, model.importance.hebbian);
  }
  AddFisher(rows, random, model);
  AddPath(trace, model);
}

}  // namespace neuropulse
