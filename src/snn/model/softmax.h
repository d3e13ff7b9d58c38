#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace neuropulse {

// Turns logits into probabilities. None falls under e^-60, so each has a logarithm.
inline void Softmax(std::span<float> values) {
  const float highest = std::ranges::max(values);
  float sum = 0;
  for (float& value : values) {
    value = std::exp(std::max(value - highest, -60.0F));
    sum += value;
  }
  for (float& value : values) value /= sum;
}

}  // namespace neuropulse
