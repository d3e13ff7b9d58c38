// All weights of a network live in one array. Gradients and optimiser state use the same layout.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "snn/kernels/matrix.h"

namespace neuropulse {

// A place in that array. A weight matrix has one row for each input. A vector has one row.
struct Tensor {
  std::string name;
  size_t rows = 0;
  size_t cols = 0;
  size_t offset = 0;
  bool is_matrix = false;
  bool passes_gradient = true;  // To its input. Only then is it needed transposed.
  float initial = 0;  // The deviation of a matrix's first weights, or a vector's first value.

  size_t size() const { return rows * cols; }

  // `all` is the whole array, const or not.
  auto In(auto& all) const { return View(all.data(), rows, cols); }
  auto TransposedIn(auto& all) const { return View(all.data(), cols, rows); }
  auto Vector(auto& all) const { return std::span(all.data() + offset, cols); }

  // To and from row-major values without padding.
  std::vector<float> Packed(const Floats& all) const;
  void Unpack(std::span<const float> packed, Floats& all) const;

 private:
  template <typename T>
  MatrixView<T> View(T* all, size_t height, size_t width) const {
    return {all + offset, height, width, PaddedStride(width)};
  }
};

class Layout {
 public:
  // First weights have the deviation gain / sqrt(fan_in).
  Tensor AddMatrix(std::string name, size_t rows, size_t cols, float gain, size_t fan_in);
  Tensor AddVector(std::string name, size_t size, float initial);

  void MarkAsFirst(const Tensor& tensor);

  const std::vector<Tensor>& tensors() const { return tensors_; }
  const Tensor& Find(std::string_view name) const;
  size_t size() const { return size_; }  // Of the array, with its padding, which stays zero.
  size_t ParameterCount() const;

  Floats InitialWeights(Random& random) const;
  Floats Transposed(const Floats& weights) const;

 private:
  Tensor Add(Tensor tensor);

  std::vector<Tensor> tensors_;
  size_t size_ = 0;
};

// What a backward pass reads, and the gradients that it adds to.
struct Backprop {
  const Floats& weights;
  const Floats& transposed;
  Floats& gradients;
};

// How many records a layer takes at once, and whether it keeps what a backward pass needs.
struct Capacity {
  size_t records = 0;
  bool backward = false;

  size_t BackwardRecords() const { return backward ? records : 0; }
  // Inference reuses one record's buffers where it can, so that they stay in the cache.
  size_t Slots() const { return backward ? records : std::min<size_t>(records, 1); }
};

}  // namespace neuropulse
