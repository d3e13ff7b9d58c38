#include "model/parameters.h"

#include <cmath>
#include <utility>

#include "base/fail.h"
#include "kernels/matmul.h"

namespace neuropulse {
namespace {

constexpr size_t kFloatsInCacheLine = 16;
constexpr size_t kMaxParameters = 100'000'000;

}  // namespace

Tensor Layout::Add(Tensor tensor) {
  tensor.offset = size_;
  size_ += (tensor.size() + kFloatsInCacheLine - 1) / kFloatsInCacheLine * kFloatsInCacheLine;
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
    for (float& weight : tensor.Values(weights)) {
      weight =
          tensor.is_matrix ? static_cast<float>(random.Normal(0, tensor.initial)) : tensor.initial;
    }
  }
  return weights;
}

Floats Layout::Transposed(const Floats& weights) const {
  Floats transposed(size_);
  for (const Tensor& tensor : tensors_) {
    Transpose(tensor.In(weights), tensor.TransposedIn(transposed));
  }
  return transposed;
}

}  // namespace neuropulse
