#pragma once

#include <span>

namespace neuropulse {

inline constexpr float kAdamBeta1 = 0.9F;
inline constexpr float kAdamBeta2 = 0.999F;

struct AdamStep {
  float gradient_scale;     // Clipping.
  float step_size;          // The learning rate over (1 - beta1^step).
  float square_correction;  // 1 / (1 - beta2^step)
  float shrink;             // 1 - learning rate * weight decay
};

// Updates the two moving averages and the weights. All four arrays have one length.
void AdamUpdate(const AdamStep& step, std::span<const float> gradient, std::span<float> mean,
                std::span<float> square, std::span<float> weights);

}  // namespace neuropulse
