#include "snn/kernels/matmul.h"

#include "base/fail.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/matmul.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

// c = start + a b, where a's element (row, k) is at a[row * a_row + k * a_inner].
struct Product {
  const float* a;
  size_t a_row;
  size_t a_inner;
  ConstMatrix b;
  ConstMatrix start;  // Zero if it has no data.
  Matrix c;
};

// A tile of c stays in registers while the inner index runs.
template <size_t Rows, size_t Vectors, typename D>
HWY_INLINE void MultiplyTile(D d, const Product& p, size_t row, size_t col) {
  constexpr size_t kStep = hn::MaxLanes(D());
  hn::Vec<D> sums[Rows][Vectors];
#pragma GCC unroll 8
  for (size_t r = 0; r < Rows; ++r) {
    for (size_t v = 0; v < Vectors; ++v) {
      sums[r][v] = p.start.data ? hn::LoadU(d, &p.start[row + r][col + v * kStep]) : hn::Zero(d);
    }
  }
  const float* a = p.a + row * p.a_row;
  const float* b = p.b.data + col;
  for (size_t k = 0; k < p.b.rows; ++k) {
    hn::Vec<D> factors[Vectors];
    for (size_t v = 0; v < Vectors; ++v) factors[v] = hn::LoadU(d, b + k * p.b.stride + v * kStep);
#pragma GCC unroll 8
    for (size_t r = 0; r < Rows; ++r) {
      const auto scale = hn::Set(d, a[r * p.a_row + k * p.a_inner]);
      for (size_t v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(scale, factors[v], sums[r][v]);
    }
  }
#pragma GCC unroll 8
  for (size_t r = 0; r < Rows; ++r) {
    for (size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[r][v], d, &p.c[row + r][col + v * kStep]);
  }
}

// Six rows of two vectors, with their factors, fill AVX2's sixteen registers.
template <size_t Vectors, typename D>
HWY_NOINLINE void MultiplyPanel(D d, Product p, size_t col) {
  size_t row = 0;
  if constexpr (Vectors == 1) {
    for (; row + 8 <= p.c.rows; row += 8) MultiplyTile<8, 1>(d, p, row, col);
  }
  // Eight rows run faster as four and four than as six and two.
  for (; row + 6 <= p.c.rows && row + 8 != p.c.rows; row += 6)
    MultiplyTile<6, Vectors>(d, p, row, col);
  for (; row + 4 <= p.c.rows; row += 4) MultiplyTile<4, Vectors>(d, p, row, col);
  for (; row + 2 <= p.c.rows; row += 2) MultiplyTile<2, Vectors>(d, p, row, col);
  if (row < p.c.rows) MultiplyTile<1, Vectors>(d, p, row, col);
}

}  // namespace

void Multiply(const ConstMatrix& a, bool transpose_a, const ConstMatrix& b,
              const ConstMatrix& start, const Matrix& c) {
  const Product p{a.data, transpose_a ? 1 : a.stride, transpose_a ? a.stride : 1, b, start, c};
  size_t col = 0;
  for (; col + 2 * kLanes <= c.cols; col += 2 * kLanes) MultiplyPanel<2>(Wide(), p, col);
  ForEachVector(col, c.cols, [&](auto d, size_t i) HWY_ATTR { MultiplyPanel<1>(d, p, i); });
}

void Transpose(const ConstMatrix& from, const Matrix& to) {
  size_t done_rows = 0;
  size_t done_cols = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<float, 4> d;
  done_rows = from.rows / 4 * 4;
  done_cols = from.cols / 4 * 4;
  for (size_t r = 0; r < done_rows; r += 4) {
    for (size_t c = 0; c < done_cols; c += 4) {
      const auto row0 = hn::LoadU(d, &from[r][c]);
      const auto row1 = hn::LoadU(d, &from[r + 1][c]);
      const auto row2 = hn::LoadU(d, &from[r + 2][c]);
      const auto row3 = hn::LoadU(d, &from[r + 3][c]);
      const auto low02 = hn::InterleaveLower(d, row0, row2);
      const auto low13 = hn::InterleaveLower(d, row1, row3);
      const auto high02 = hn::InterleaveUpper(d, row0, row2);
      const auto high13 = hn::InterleaveUpper(d, row1, row3);
      hn::StoreU(hn::InterleaveLower(d, low02, low13), d, &to[c][r]);
      hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, &to[c + 1][r]);
      hn::StoreU(hn::InterleaveLower(d, high02, high13), d, &to[c + 2][r]);
      hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, &to[c + 3][r]);
    }
  }
#endif
  for (size_t r = 0; r < from.rows; ++r) {
    for (size_t c = r < done_rows ? done_cols : 0; c < from.cols; ++c) to[c][r] = from[r][c];
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(Multiply);
HWY_EXPORT(Transpose);

void MatMul(ConstMatrix a, ConstMatrix b, std::span<const float> bias, Matrix c) {
  NP_ASSERT(a.rows == c.rows && a.cols == b.rows && b.cols == c.cols);
  const ConstMatrix start{bias.empty() ? nullptr : bias.data(), c.rows, bias.size(), 0};
  HWY_DYNAMIC_DISPATCH(Multiply)(a, false, b, start, c);
}

void AddMatMul(ConstMatrix a, ConstMatrix b, Matrix c) {
  NP_ASSERT(a.rows == c.rows && a.cols == b.rows && b.cols == c.cols);
  HWY_DYNAMIC_DISPATCH(Multiply)(a, false, b, c, c);
}

void AddTransposedMatMul(ConstMatrix a, ConstMatrix b, Matrix c) {
  NP_ASSERT(a.cols == c.rows && a.rows == b.rows && b.cols == c.cols);
  HWY_DYNAMIC_DISPATCH(Multiply)(a, true, b, c, c);
}

void Transpose(ConstMatrix from, Matrix to) {
  NP_ASSERT(from.rows == to.cols && from.cols == to.rows);
  HWY_DYNAMIC_DISPATCH(Transpose)(from, to);
}

}  // namespace neuropulse
#endif
