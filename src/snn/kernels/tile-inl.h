// The vectors that cover a tile of tokens. Highway compiles this header once for each SIMD target.
#if defined(NEUROPULSE_KERNELS_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NEUROPULSE_KERNELS_TILE_INL_H_
#undef NEUROPULSE_KERNELS_TILE_INL_H_
#else
#define NEUROPULSE_KERNELS_TILE_INL_H_
#endif

#include "snn/kernels/int8.h"
#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {

// The kernels take views by reference, which makes a call cheap, and then copy them. A copy cannot
// alias the stores, so it stays in registers.

using Reals = hn::CappedTag<float, kTile>;
using Integers = hn::RebindToSigned<Reals>;
inline constexpr size_t kStep = hn::MaxLanes(Reals());

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
