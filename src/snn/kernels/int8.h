// Dot products of int8 values. Two neighbours along the sum share a 32-bit word, 16 bits each,
// which is the form that every instruction set multiplies exactly and without saturation.
//
// Activations are [channels, tokens], so each token has a SIMD lane to itself. No float is then
// summed across lanes or fused, and every CPU gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "snn/kernels/matrix.h"
#include "snn/kernels/spike_bits.h"

namespace neuropulse {

inline constexpr float kInt8Peak = 127;

// Tokens and outputs are padded to a multiple of this.
inline constexpr size_t kTile = 8;

constexpr int32_t PairOf(int low, int high) { return high * 65536 + (low & 0xFFFF); }
constexpr int HalfOf(int32_t pair, size_t half) {
  return static_cast<int16_t>(pair >> (16 * half));
}

// [channels, tokens], with one scale for each token.
struct Int8Tokens {
  Int8Tokens(size_t channels, size_t tokens)
      : pairs(RoundUp(channels, 2) / 2 * RoundUp(tokens, kTile)), scales(RoundUp(tokens, kTile)) {}

  size_t stride() const { return scales.size(); }
  int At(size_t channel, size_t token) const {
    return HalfOf(pairs[channel / 2 * stride() + token], channel % 2);
  }

  AlignedVector<int32_t> pairs;
  Floats scales;
};

// [inputs, outputs], with one scale for each output.
struct Int8Weights {
  // `bias` may be empty.
  Int8Weights(ConstMatrix weights, std::span<const float> bias);

  size_t pair_count() const { return RoundUp(inputs, 2) / 2; }
  size_t Index(size_t pair, size_t output) const {
    return (output / kTile * pair_count() + pair) * kTile + output % kTile;
  }
  int At(size_t input, size_t output) const {
    return HalfOf(pairs[Index(input / 2, output)], input % 2);
  }

  size_t inputs;
  size_t outputs;
  AlignedVector<int32_t> pairs;
  Floats scales;
  Floats biases;
};

// Each token's largest value becomes 127.
void Quantize(const ConstMatrix& x, Int8Tokens& rounded);

// The same for one vector, which fills whole tiles. Returns its scale.
float QuantizeOne(std::span<const float> x, std::span<int16_t> rounded);

enum class Result : uint8_t { kSet, kAdd };

// y[output, token] gets the product and the bias. It has room for whole tiles both ways.
void Multiply(const Int8Weights& weights, const Int8Tokens& x, Result result, const Matrix& y);

// The same for the one vector scale x, which has an even size.
void MultiplyOne(const Int8Weights& weights, std::span<const int16_t> x, float scale,
                 std::span<float> y);

// The same where each token has weights of its own. Those into output i are the channels from
// i x RoundUp(inputs, 2) on, and the outputs fill whole tiles.
void MultiplyEach(const Int8Tokens& weights, const Int8Tokens& x, const Matrix& y);

// scores[key, i] gets the dot product with query `first_query` + i. That starts a tile, and
// `scores` has room for whole tiles both ways.
void Compare(const Int8Tokens& keys, const Int8Tokens& queries, size_t first_query,
             const Matrix& scores);

}  // namespace neuropulse
