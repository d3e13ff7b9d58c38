// The linear layers of the integer engine. Each keeps its last input, from which its work is
// counted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "neuropulse/detect.h"
#include "snn/kernels/int8.h"

namespace neuropulse {

// [channels, tokens], with room for whole tiles both ways.
class TokenBuffer {
 public:
  TokenBuffer(size_t channels, size_t tokens)
      : values_(RoundUp(channels, kTile) * RoundUp(tokens, kTile)),
        channels_(channels),
        tokens_(tokens) {}

  Matrix All() { return {values_.data(), channels_, tokens_, RoundUp(tokens_, kTile)}; }
  ConstMatrix All() const { return {values_.data(), channels_, tokens_, RoundUp(tokens_, kTile)}; }
  Matrix Zeros() {
    std::ranges::fill(values_, 0.0F);
    return All();
  }

 private:
  Floats values_;
  size_t channels_;
  size_t tokens_;
};

// For all tokens of a record.
class TokenLinear {
 public:
  TokenLinear(ConstMatrix weights, std::span<const float> bias, size_t tokens);

  void Run(const ConstMatrix& x, Result result, const Matrix& y) {
    Quantize(x, input_);
    Multiply(weights_, input_, result, y);
  }
  Operations Count() const;

 private:
  Int8Weights weights_;
  std::vector<uint32_t> fan_out_;
  Int8Tokens input_;
  size_t tokens_;
};

// For one vector. Its result is valid until the next call.
class VectorLinear {
 public:
  VectorLinear(ConstMatrix weights, std::span<const float> bias);

  // `x` fills whole tiles.
  std::span<float> Run(std::span<const float> x) { return Product(QuantizeOne(x, input_)); }
  // Counts of spikes are whole numbers already.
  std::span<float> Run(std::span<const int16_t> counts, float scale) {
    std::copy_n(counts.begin(), input_.size(), input_.begin());
    return Product(scale);
  }
  Operations Count() const;

 private:
  std::span<float> Product(float scale) {
    MultiplyOne(weights_, input_, scale, output_);
    return std::span(output_).first(weights_.outputs);
  }

  Int8Weights weights_;
  std::vector<uint32_t> fan_out_;
  std::vector<int16_t> input_;
  Floats output_;
};

}  // namespace neuropulse
