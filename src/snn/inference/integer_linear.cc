#include "snn/inference/integer_linear.h"

namespace neuropulse {
namespace {

// For each input, the weights that are not zero.
std::vector<uint32_t> FanOut(const Int8Weights& weights) {
  std::vector<uint32_t> fan_out(weights.inputs);
  for (size_t input = 0; input < weights.inputs; ++input) {
    for (size_t output = 0; output < weights.outputs; ++output)
      fan_out[input] += weights.At(input, output) != 0 ? 1 : 0;
  }
  return fan_out;
}

}  // namespace

TokenLinear::TokenLinear(ConstMatrix weights, std::span<const float> bias, size_t tokens)
    : weights_(weights, bias),
      fan_out_(FanOut(weights_)),
      input_(weights.rows, tokens),
      tokens_(tokens) {}

Operations TokenLinear::Count() const {
  size_t products = 0;
  for (size_t i = 0; i < weights_.inputs; ++i) {
    for (size_t token = 0; token < tokens_; ++token)
      products += input_.At(i, token) != 0 ? fan_out_[i] : 0;
  }
  return {.effective_macs = static_cast<double>(products),
          .dense = static_cast<double>(tokens_ * weights_.inputs * weights_.outputs)};
}

VectorLinear::VectorLinear(ConstMatrix weights, std::span<const float> bias)
    : weights_(weights, bias),
      fan_out_(FanOut(weights_)),
      input_(RoundUp(weights.rows, kTile)),
      output_(RoundUp(weights.cols, kTile)) {}

Operations VectorLinear::Count() const {
  size_t products = 0;
  for (size_t i = 0; i < weights_.inputs; ++i) products += input_[i] != 0 ? fan_out_[i] : 0;
  return {.effective_macs = static_cast<double>(products),
          .dense = static_cast<double>(weights_.inputs * weights_.outputs)};
}

}  // namespace neuropulse
