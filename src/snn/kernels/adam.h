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

// All have the gradient's length. The last three are null, or hold the weights near old values.
struct AdamArrays {
  float* mean;
  float* square;
  float* weights;
  float* path;  // Gains each weight's share of the fall in the loss, -gradient x change.
  const float* anchor = nullptr;
  const float* stiffness = nullptr;   // Adds stiffness x (weight - anchor) to the gradient.
  const float* plasticity = nullptr;  // Scales the step.
};

void AdamUpdate(const AdamStep& step, std::span<const float> gradient, const AdamArrays& arrays);

}  // namespace neuropulse
