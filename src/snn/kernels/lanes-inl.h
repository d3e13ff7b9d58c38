// Loops over arrays of any length. Highway compiles this header once for each SIMD target.
#if defined(NEUROPULSE_KERNELS_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NEUROPULSE_KERNELS_LANES_INL_H_
#undef NEUROPULSE_KERNELS_LANES_INL_H_
#else
#define NEUROPULSE_KERNELS_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;
inline constexpr size_t kLanes = hn::MaxLanes(Wide());

// Calls body(d, i) so that the vectors of tag d at i cover [first, count) once. What is left after
// the whole vectors goes to narrower ones, so no array needs padding.
template <typename Body>
HWY_INLINE void ForEachVector(size_t first, size_t count, const Body& body) {
  size_t i = first;
  for (; i + kLanes <= count; i += kLanes) body(Wide(), i);
  if constexpr (kLanes > 8) {
    for (; i + 8 <= count; i += 8) body(hn::CappedTag<float, 8>(), i);
  }
  if constexpr (kLanes > 4) {
    for (; i + 4 <= count; i += 4) body(hn::CappedTag<float, 4>(), i);
  }
  for (; i < count; ++i) body(Single(), i);
}

template <typename Body>
HWY_INLINE void ForEachVector(size_t count, const Body& body) {
  ForEachVector(0, count, body);
}

// The sum over all lanes of term(d, i), for vectors that cover [0, count).
template <typename Term>
HWY_INLINE float SumOver(size_t count, const Term& term) {
  auto sums = hn::Zero(Wide());
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) sums = hn::Add(sums, term(Wide(), i));
  float sum = hn::GetLane(hn::SumOfLanes(Wide(), sums));
  for (; i < count; ++i) sum += hn::GetLane(term(Single(), i));
  return sum;
}

HWY_INLINE float Dot(const float* a, const float* b, size_t count) {
  return SumOver(count, [&](auto d, size_t i)
                            HWY_ATTR { return hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i)); });
}

// y += scale * x
HWY_INLINE void AddScaled(float scale, const float* x, float* y, size_t count) {
  ForEachVector(count, [&](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d, y + i);
  });
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
