// The two plain layers that the attention blocks and the head are made of.
#pragma once

#include <cstdint>
#include <string>

#include "snn/model/parameters.h"

namespace neuropulse {

// sums[i, j] += |pre[row, i] post[row, j]| over the rows: the term of Eq. 14.
void AddCoactivity(ConstMatrix pre, ConstMatrix post, Matrix sums);

class Linear {
 public:
  enum Bias : uint8_t { kNoBias, kBias };

  Linear(const std::string& name, size_t inputs, size_t outputs, Bias bias, Layout& layout);

  // x: [rows, inputs], y: [rows, outputs]
  void Forward(const Floats& weights, ConstMatrix x, Matrix y) const;
  // Overwrites d_x.
  void Backward(const Backprop& backprop, ConstMatrix x, ConstMatrix d_y, Matrix d_x) const;

  // y += the layer's output, for a residual block.
  void AddForward(const Floats& weights, ConstMatrix x, Matrix y) const;

  void AddCoactivity(ConstMatrix x, ConstMatrix y, Floats& sums) const;

 private:
  Tensor weight_;
  Tensor bias_;  // Empty if there is none.
};

// Layer normalisation of each row.
class Norm {
 public:
  Norm(const std::string& name, size_t width, size_t rows_per_record, Capacity capacity,
       Layout& layout);

  ConstMatrix Forward(const Floats& weights, ConstMatrix x);
  // Adds to d_x. The caller has filled OutputGradient().
  void Backward(const Backprop& backprop, Matrix d_x);

  ConstMatrix Output(size_t rows) const { return output_.Rows(0, rows); }
  Matrix OutputGradient(size_t rows) { return d_output_.Top(rows); }

 private:
  Tensor gain_;
  Tensor shift_;
  bool keeps_input_;
  MatrixBuffer input_;  // A copy, because residual blocks change their input in place.
  MatrixBuffer moments_;
  MatrixBuffer output_;
  MatrixBuffer d_output_;
};

}  // namespace neuropulse
