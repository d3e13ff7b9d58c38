#include "snn/model/parameters.h"

#include <cmath>
#include <utility>

#include "base/fail.h"
#include "snn/kernels/matmul.h"

namespace neuropulse {
namespace {

constexpr size_t kMaxParameters = 100'000'000;

}  // namespace

std::vector<float> Tensor::Packed(const Floats& all) const {
  std::vector<float> packed(size());
  Copy(In(all), {packed.data(), rows, cols, cols});
  return packed;
}

void Tensor::Unpack(std::span<const float> packed, Floats& all) const {
  NP_ASSERT(packed.size() == size());
  Copy({packed.data(), rows, cols, cols}, In(all));
}

Tensor Layout::Add(Tensor tensor) {
  tensor.offset = size_;
  const size_t room =
      std::max(tensor.rows * PaddedStride(tensor.cols), tensor.cols * PaddedStride(tensor.rows));
  size_ += (room + kFloatsInCacheLine - 1) / kFloatsInCacheLine * kFloatsInCacheLine;
  if (size_ > kMaxParameters) Fail("the network is over the limit of {} weights", kMaxParameters);
  return tensors_.emplace_back(std::move(tensor));
}

Tensor Layout::AddMatrix(std::string name, size_t rows, size_t cols, float gain, size_t fan_in) {
  return Add({.name = std::move(name),
              .rows = rows,
              .cols = cols,
              .is_matrix = true,
              .initial = gain / std::sqrt(static_cast<float>(fan_in))});
}

Tensor Layout::AddVector(std::string name, size_t size, float initial) {
  return Add({.name = std::move(name), .rows = 1, .cols = size, .initial = initial});
}

void Layout::MarkAsFirst(const Tensor& tensor) {
  std::ranges::find(tensors_, tensor.name, &Tensor::name)->passes_gradient = false;
}

const Tensor& Layout::Find(std::string_view name) const {
  const auto found = std::ranges::find(tensors_, name, &Tensor::name);
  NP_ASSERT(found != tensors_.end());
  return *found;
}

size_t Layout::ParameterCount() const {
  size_t count = 0;
  for (const Tensor& tensor : tensors_) count += tensor.size();
  return count;
}

Floats Layout::InitialWeights(Random& random) const {
  Floats weights(size_);
  for (const Tensor& tensor : tensors_) {
    const Matrix values = tensor.In(weights);
    Fill(values, tensor.initial);
    if (!tensor.is_matrix) continue;
    for (size_t row = 0; row < values.rows; ++row) {
      for (float& weight : values[row]) weight *= static_cast<float>(random.Normal(0, 1));
    }
  }
  return weights;
}

Floats Layout::Transposed(const Floats& weights) const {
  Floats transposed(size_);
  for (const Tensor& tensor : tensors_) {
    if (tensor.passes_gradient) Transpose(tensor.In(weights), tensor.TransposedIn(transposed));
  }
  return transposed;
}

}  // namespace neuropulse
