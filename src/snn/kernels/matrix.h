#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace neuropulse {

template <typename T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;
using Floats = AlignedVector<float>;

inline constexpr size_t kFloatsInCacheLine = 16;

// A row-major view of memory that someone else owns.
template <typename T>
struct MatrixView {
  T* data = nullptr;
  size_t rows = 0;
  size_t cols = 0;
  size_t stride = 0;  // Elements from one row to the next.

  std::span<T> operator[](size_t row) const { return {data + row * stride, cols}; }
  MatrixView Rows(size_t first, size_t count) const {
    return {data + first * stride, count, cols, stride};
  }
  MatrixView Cols(size_t first, size_t count) const { return {data + first, rows, count, stride}; }
  // Rows first, first + period, first + 2 period and so on.
  MatrixView Every(size_t period, size_t first) const {
    return {data + first * stride, rows / period, cols, stride * period};
  }
  // NOLINTNEXTLINE(google-explicit-constructor): as T* converts to const T*.
  operator MatrixView<const T>() const { return {data, rows, cols, stride}; }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

inline void Fill(Matrix matrix, float value) {
  for (size_t row = 0; row < matrix.rows; ++row) std::ranges::fill(matrix[row], value);
}

inline void Copy(ConstMatrix from, Matrix to) {
  for (size_t row = 0; row < from.rows; ++row)
    std::copy_n(from[row].data(), from.cols, to[row].data());
}

// Rows that are a power of two apart compete for a few sets of the cache. One more line spreads
// them.
constexpr size_t PaddedStride(size_t cols) {
  return cols % (4 * kFloatsInCacheLine) == 0 ? cols + kFloatsInCacheLine : cols;
}

// Room for a matrix of up to `rows` rows.
class MatrixBuffer {
 public:
  MatrixBuffer(size_t rows, size_t cols)
      : cols_(cols), stride_(PaddedStride(cols)), values_(rows * stride_) {}

  Matrix Rows(size_t first, size_t count) {
    return {values_.data() + first * stride_, count, cols_, stride_};
  }
  ConstMatrix Rows(size_t first, size_t count) const {
    return {values_.data() + first * stride_, count, cols_, stride_};
  }
  Matrix Top(size_t rows) { return Rows(0, rows); }
  Matrix Zeros(size_t rows) {
    std::fill_n(values_.begin(), rows * stride_, 0.0F);
    return Top(rows);
  }

 private:
  size_t cols_;
  size_t stride_;
  Floats values_;
};

}  // namespace neuropulse
