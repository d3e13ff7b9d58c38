#include "snn/model/dense.h"

#include <algorithm>
#include <cmath>

#include "snn/kernels/matmul.h"
#include "snn/kernels/rowwise.h"

namespace neuropulse {
namespace {

MatrixBuffer Magnitudes(ConstMatrix values) {
  MatrixBuffer magnitudes(values.rows, values.cols);
  for (size_t row = 0; row < values.rows; ++row) {
    std::ranges::transform(values[row], magnitudes.Rows(row, 1).data,
                           [](float value) { return std::abs(value); });
  }
  return magnitudes;
}

}  // namespace

void AddCoactivity(ConstMatrix pre, ConstMatrix post, Matrix sums) {
  AddTransposedMatMul(Magnitudes(pre).Top(pre.rows), Magnitudes(post).Top(post.rows), sums);
}

Linear::Linear(const std::string& name, size_t inputs, size_t outputs, Bias bias, Layout& layout)
    : weight_(layout.AddMatrix(name + ".weight", inputs, outputs, 0.6F, inputs)),
      bias_(bias == kBias ? layout.AddVector(name + ".bias", outputs, 0) : Tensor()) {}

void Linear::Forward(const Floats& weights, ConstMatrix x, Matrix y) const {
  MatMul(x, weight_.In(weights), bias_.Vector(weights), y);
}

void Linear::Backward(const Backprop& backprop, ConstMatrix x, ConstMatrix d_y, Matrix d_x) const {
  AddTransposedMatMul(x, d_y, weight_.In(backprop.gradients));
  if (bias_.size() > 0) AddRowSum(1, d_y, bias_.Vector(backprop.gradients));
  MatMul(d_y, weight_.TransposedIn(backprop.transposed), {}, d_x);
}

void Linear::AddForward(const Floats& weights, ConstMatrix x, Matrix y) const {
  AddMatMul(x, weight_.In(weights), y);
  if (bias_.size() == 0) return;
  for (size_t row = 0; row < y.rows; ++row) AddRowSum(1, bias_.In(weights), y[row]);
}

void Linear::AddCoactivity(ConstMatrix x, ConstMatrix y, Floats& sums) const {
  neuropulse::AddCoactivity(x, y, weight_.In(sums));
}

Norm::Norm(const std::string& name, size_t width, size_t rows_per_record, Capacity capacity,
           Layout& layout)
    : gain_(layout.AddVector(name + ".gain", width, 1)),
      shift_(layout.AddVector(name + ".shift", width, 0)),
      keeps_input_(capacity.backward),
      input_(capacity.BackwardRecords() * rows_per_record, width),
      moments_(capacity.records * rows_per_record, 2),
      output_(capacity.records * rows_per_record, width),
      d_output_(capacity.BackwardRecords() * rows_per_record, width) {}

ConstMatrix Norm::Forward(const Floats& weights, ConstMatrix x) {
  if (keeps_input_) Copy(x, input_.Top(x.rows));
  Normalize(x, gain_.Vector(weights), shift_.Vector(weights), output_.Top(x.rows),
            moments_.Top(x.rows));
  return Output(x.rows);
}

void Norm::Backward(const Backprop& backprop, Matrix d_x) {
  const ConstMatrix d_output = OutputGradient(d_x.rows);
  AddRowSum(1, d_output, shift_.Vector(backprop.gradients));
  NormalizeBackward(input_.Top(d_x.rows), moments_.Top(d_x.rows), gain_.Vector(backprop.weights),
                    d_output, d_x, gain_.Vector(backprop.gradients));
}

}  // namespace neuropulse
