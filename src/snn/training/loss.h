#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "base/records.h"
#include "snn/model/softmax.h"

namespace neuropulse {

// Turns one record's logits into the gradient of scale x its cross-entropy, and returns that loss.
inline double CrossEntropy(std::span<float> logits, uint16_t label, float scale) {
  constexpr float kNegligible = 1e-12F;  // Smaller gradients would shrink into subnormal numbers.
  Softmax(logits);
  const double loss = -std::log(logits[label]);
  logits[label] -= 1;
  for (float& value : logits) value = std::abs(value) < kNegligible ? 0 : value * scale;
  return loss * scale;
}

// As CrossEntropy, but for an attack the benign logit counts as higher by `margin`. So the loss
// stays until the attack leads by that much.
inline double MarginLoss(std::span<float> logits, uint16_t label, float margin, float scale) {
  if (label != kBenign) logits[kBenign] += margin;
  return CrossEntropy(logits, label, scale);
}

}  // namespace neuropulse
