// What lies between the int8 products of attention, in floats. Matrices are [channels, tokens],
// with aligned rows that fill whole tiles. As in int8.h, every CPU gives the same bits.
#pragma once

#include <cstddef>
#include <span>

#include "snn/kernels/matrix.h"

namespace neuropulse {

// Layer normalisation of each token.
void NormalizeTokens(const ConstMatrix& x, std::span<const float> gain,
                     std::span<const float> shift, const Matrix& y);

void Gelu(const Matrix& x);

void MeanToken(const ConstMatrix& x, std::span<float> mean);

// `scores` is [keys, queries], and is used up. For each query, `weights` gets the softmax of scale
// x its k highest scores, and 0 for the other keys. Ties go to the lower key. Both have one stride.
void WeighTopK(const Matrix& scores, float scale, size_t k, const Matrix& weights);

// out[channel, query] += the sum over keys of values[channel, key] weights[key, query]
void AddWeighted(const ConstMatrix& values, const ConstMatrix& weights, const Matrix& out);

}  // namespace neuropulse
