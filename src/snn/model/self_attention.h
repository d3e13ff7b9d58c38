// Sparse multi-head self-attention, Eq. 11-12, as a pre-norm residual block.
#pragma once

#include "snn/model/dense.h"
#include "snn/model/sparse_attention.h"

namespace neuropulse {

class SelfAttention {
 public:
  SelfAttention(const Settings& settings, Capacity capacity, Layout& layout);

  // Both work in place on [records x tokens, width].
  void Forward(const Floats& weights, Matrix tokens);
  void Backward(const Backprop& backprop, Matrix d_tokens);

  // `tokens` are as Forward left them.
  void AddCoactivity(ConstMatrix tokens, Floats& sums);

 private:
  size_t tokens_;
  size_t width_;
  Norm norm_;
  Linear qkv_layer_;
  SparseAttention attention_;
  Linear output_layer_;
  MatrixBuffer qkv_;
  MatrixBuffer heads_;
  MatrixBuffer d_qkv_;
  MatrixBuffer d_heads_;
};

}  // namespace neuropulse
