// The GELU network of Eq. 13 as a pre-norm residual block, and then the mean over tokens. The mean
// commutes with W_2, so that product runs once for a record instead of once for a token.
#pragma once

#include "neuropulse/settings.h"
#include "snn/model/dense.h"

namespace neuropulse {

class FeedForward {
 public:
  FeedForward(const Settings& settings, Capacity capacity, Layout& layout);

  // tokens: [records x tokens, width], pooled: [records, width]
  void Forward(const Floats& weights, ConstMatrix tokens, Matrix pooled);
  // Overwrites d_tokens.
  void Backward(const Backprop& backprop, ConstMatrix d_pooled, Matrix d_tokens);

  void AddCoactivity(ConstMatrix pooled, Floats& sums);

 private:
  size_t tokens_;
  Norm norm_;
  Linear first_;
  Linear second_;
  MatrixBuffer hidden_;
  MatrixBuffer mean_;
  MatrixBuffer d_mean_;
};

}  // namespace neuropulse
