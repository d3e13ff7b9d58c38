// Sums, normalisation and activation, row by row.
#pragma once

#include <span>

#include "snn/kernels/matrix.h"

namespace neuropulse {

inline constexpr float kVarianceFloor = 1e-5F;  // Of a layer norm.

// sum += scale * each row of x
void AddRowSum(float scale, ConstMatrix x, std::span<float> sum);

// Each row of y = scale * x.
void Broadcast(float scale, std::span<const float> x, Matrix y);

float SumOfSquares(std::span<const float> x);
float Minimum(std::span<const float> x);

// y = gain (x - mean) / deviation + shift for each row. Each row of `moments` gets the mean and
// 1 / deviation.
void Normalize(ConstMatrix x, std::span<const float> gain, std::span<const float> shift, Matrix y,
               Matrix moments);

// Adds to d_x and d_gain.
void NormalizeBackward(ConstMatrix x, ConstMatrix moments, std::span<const float> gain,
                       ConstMatrix d_y, Matrix d_x, std::span<float> d_gain);

// mean = the mean over rows of GELU(x), in its exact form x Phi(x).
void MeanGelu(ConstMatrix x, std::span<float> mean);

// Replaces x by its gradient.
void MeanGeluBackward(std::span<const float> d_mean, Matrix x);

}  // namespace neuropulse
