// The k highest of many scores, in a time that does not depend on k. Highway compiles this header
// once for each SIMD target.
#if defined(NEUROPULSE_KERNELS_CUTOFF_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NEUROPULSE_KERNELS_CUTOFF_INL_H_
#undef NEUROPULSE_KERNELS_CUTOFF_INL_H_
#else
#define NEUROPULSE_KERNELS_CUTOFF_INL_H_
#endif

#include <cstdint>

#include "snn/kernels/lanes-inl.h"
#include "snn/kernels/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {

// Up to this k, it is quicker to look for the highest k times.
inline constexpr size_t kMostRescans = 6;

// For each lane, the k highest are those above `score`, and the first `ties` that equal it.
template <typename D>
struct Cutoff {
  hn::Vec<D> score;
  hn::Vec<hn::RebindToSigned<D>> ties;
};

// `scores` is [keys, queries], and the lanes are the queries from `query` on. It bisects on the
// bits of a float, in a form that orders them as unsigned numbers.
template <typename D>
HWY_INLINE Cutoff<D> FindCutoff(D d, ConstMatrix scores, size_t query, size_t k) {
  const hn::RebindToSigned<D> whole;
  const auto wanted = hn::Set(whole, static_cast<int32_t>(k));
  const auto to_float = [&](auto ordered) HWY_ATTR {
    const auto flips = hn::Or(hn::Not(hn::BroadcastSignBit(ordered)), hn::SignBit(whole));
    return hn::BitCast(d, hn::Xor(ordered, flips));
  };
  const auto count = [&](const auto& holds) HWY_ATTR {
    auto total = hn::Zero(whole);
#pragma GCC unroll 4
    for (size_t key = 0; key < scores.rows; ++key) {
      const auto mask = hn::RebindMask(whole, holds(hn::LoadU(d, &scores[key][query])));
      total = hn::Sub(total, hn::VecFromMask(whole, mask));
    }
    return total;
  };
  auto found = hn::Zero(whole);
  auto settled = hn::FirstN(whole, 0);
  for (uint32_t bit = 1U << 31; bit != 0 && !hn::AllTrue(whole, settled); bit /= 2) {
    const auto trial = hn::Or(found, hn::Set(whole, static_cast<int32_t>(bit)));
    const auto floor = to_float(trial);
    const auto reached = count([&](auto score) HWY_ATTR { return hn::Ge(score, floor); });
    found = hn::IfThenElse(hn::Lt(reached, wanted), found, trial);
    settled = hn::Or(settled, hn::Eq(reached, wanted));
  }
  const auto floor = to_float(found);
  return {floor, hn::Sub(wanted, count([&](auto score) HWY_ATTR { return hn::Gt(score, floor); }))};
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
