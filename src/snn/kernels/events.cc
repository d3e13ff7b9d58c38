#include "snn/kernels/events.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/events.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

template <size_t Count>
using Vectors = std::integral_constant<size_t, Count>;

// Calls body(d, vectors, col) for strips of columns that fit in registers.
template <typename Body>
HWY_INLINE void ForEachStrip(size_t cols, const Body& body) {
  size_t col = 0;
  for (; col + 8 * kLanes <= cols; col += 8 * kLanes) body(Wide(), Vectors<8>(), col);
  ForEachVector(col, cols, [&](auto d, size_t i) HWY_ATTR { body(d, Vectors<1>(), i); });
}

template <typename D, size_t Count>
HWY_INLINE void SumStrip(D d, Vectors<Count> /*count*/, std::span<const uint32_t> rows,
                         const float* table, size_t stride, const float* start, float* out) {
  constexpr size_t kStep = hn::MaxLanes(D());
  hn::Vec<D> sums[Count];
#pragma GCC unroll 16
  for (size_t v = 0; v < Count; ++v) sums[v] = hn::LoadU(d, start + v * kStep);
  for (const uint32_t row : rows) {
    const float* values = table + row * stride;
#pragma GCC unroll 16
    for (size_t v = 0; v < Count; ++v) sums[v] = hn::Add(sums[v], hn::LoadU(d, values + v * kStep));
  }
#pragma GCC unroll 16
  for (size_t v = 0; v < Count; ++v) hn::StoreU(sums[v], d, out + v * kStep);
}

template <typename D, size_t Count>
HWY_INLINE void SpreadStrip(D d, Vectors<Count> /*count*/, std::span<const uint32_t> rows,
                            const float* values, float* table, size_t stride) {
  constexpr size_t kStep = hn::MaxLanes(D());
  hn::Vec<D> terms[Count];
#pragma GCC unroll 16
  for (size_t v = 0; v < Count; ++v) terms[v] = hn::LoadU(d, values + v * kStep);
  for (const uint32_t row : rows) {
    float* out = table + row * stride;
#pragma GCC unroll 16
    for (size_t v = 0; v < Count; ++v) {
      hn::StoreU(hn::Add(terms[v], hn::LoadU(d, out + v * kStep)), d, out + v * kStep);
    }
  }
}

}  // namespace

void SumRows(const Events& events, const ConstMatrix& table, const float* bias,
             const Matrix& sums) {
  ForEachStrip(table.cols, [&](auto d, auto count, size_t col) HWY_ATTR {
    for (size_t t = 0; t < events.steps(); ++t) {
      SumStrip(d, count, events.At(t), table.data + col, table.stride, bias + col, &sums[t][col]);
    }
  });
}

void AddRows(std::span<const uint32_t> rows, const ConstMatrix& table, float* sum) {
  ForEachStrip(table.cols, [&](auto d, auto count, size_t col) HWY_ATTR {
    SumStrip(d, count, rows, table.data + col, table.stride, sum + col, sum + col);
  });
}

void AddToRows(const Events& events, const ConstMatrix& values, const Matrix& table) {
  ForEachStrip(table.cols, [&](auto d, auto count, size_t col) HWY_ATTR {
    for (size_t t = 0; t < values.rows; ++t) {
      SpreadStrip(d, count, events.At(t), &values[t][col], table.data + col, table.stride);
    }
  });
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(SumRows);
HWY_EXPORT(AddRows);
HWY_EXPORT(AddToRows);

void SumRows(const Events& events, ConstMatrix table, std::span<const float> bias, Matrix sums) {
  HWY_DYNAMIC_DISPATCH(SumRows)(events, table, bias.data(), sums);
}

void AddRows(std::span<const uint32_t> rows, const ConstMatrix& table, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(AddRows)(rows, table, sum.data());
}

void AddToRows(const Events& events, ConstMatrix values, Matrix table) {
  HWY_DYNAMIC_DISPATCH(AddToRows)(events, values, table);
}

}  // namespace neuropulse
#endif
