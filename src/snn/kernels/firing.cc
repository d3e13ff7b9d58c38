#include "snn/kernels/firing.h"

#include <array>
#include <numbers>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/firing.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

// The numbers of the lanes that `mask` selects, side by side, and their count. Highway 1.0.3 has
// Compress for this, but under g++ it copies its table to the stack on each call, short of AVX-512.
template <typename D>
HWY_INLINE std::pair<const uint32_t*, size_t> SelectedLanes(D d, hn::Mask<D> mask) {
  constexpr size_t kWidth = hn::MaxLanes(D());
  alignas(64) static constexpr auto kOrders = [] {
    std::array<std::array<uint32_t, kWidth>, size_t{1} << kWidth> orders{};
    for (size_t bits = 0; bits < orders.size(); ++bits) {
      for (uint32_t lane = 0, count = 0; lane < kWidth; ++lane) {
        if ((bits >> lane & 1) != 0) orders[bits][count++] = lane;
      }
    }
    return orders;
  }();
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(d, mask, bits.data());
  return {kOrders[bits[0]].data(), hn::CountTrue(d, mask)};
}

template <typename D>
inline constexpr bool kCompressIsFast = hn::MaxLanes(D()) == 1 || HWY_TARGET <= HWY_AVX3;

// Stores `first` plus the number of each selected lane, side by side, and returns their count. It
// may write a whole vector.
template <typename D>
HWY_INLINE size_t StoreSelectedIndices(D d, size_t first, hn::Mask<D> mask, uint32_t* out) {
  const auto offset = hn::Set(d, static_cast<uint32_t>(first));
  if constexpr (kCompressIsFast<D>) {
    return hn::CompressStore(hn::Add(offset, hn::Iota(d, 0)), mask, d, out);
  } else {
    const auto [lanes, count] = SelectedLanes(d, mask);
    hn::StoreU(hn::Add(offset, hn::Load(d, lanes)), d, out);
    return count;
  }
}

template <typename D>
using Indices = hn::Rebind<uint32_t, D>;

}  // namespace

size_t StepNeurons(const NeuronConstants& constants, std::span<float> drive, float* voltage,
                   float* threshold_rise, uint32_t* fired) {
  const NeuronConstants c = constants;  // A copy cannot alias the stores, so it stays in registers.
  size_t count = 0;
  ForEachVector(drive.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto v =
        hn::MulAdd(hn::Set(d, c.leak), hn::LoadU(d, voltage + i), hn::LoadU(d, &drive[i]));
    const auto rise = hn::LoadU(d, threshold_rise + i);
    const auto margin = hn::Sub(v, hn::Add(hn::Set(d, c.threshold), rise));
    const auto fires = hn::Gt(margin, hn::Zero(d));
    const auto jump = hn::IfThenElseZero(fires, hn::Set(d, c.threshold_jump));
    hn::StoreU(margin, d, &drive[i]);
    hn::StoreU(hn::IfThenZeroElse(fires, v), d, voltage + i);
    hn::StoreU(hn::MulAdd(hn::Set(d, c.threshold_keep), rise, jump), d, threshold_rise + i);
    const Indices<decltype(d)> indices;
    count += StoreSelectedIndices(indices, i, hn::RebindMask(indices, fires), fired + count);
  });
  return count;
}

void StepNeuronsBackward(NeuronConstants c, const ConstMatrix& margin, const ConstMatrix& later,
                         const Matrix& gradient) {
  for (size_t row = 0; row < margin.rows; ++row) {
    const float* margins = margin[row].data();
    const float* next = later[row].data();
    float* out = gradient[row].data();
    ForEachVector(margin.cols, [&](auto d, size_t i) HWY_ATTR {
      const auto m = hn::LoadU(d, margins + i);
      const auto x = hn::Mul(hn::Set(d, c.sharpness), m);
      const auto slope = hn::Div(hn::Set(d, c.sharpness * std::numbers::inv_pi_v<float>),
                                 hn::MulAdd(x, x, hn::Set(d, 1)));
      const auto kept = hn::IfThenZeroElse(hn::Gt(m, hn::Zero(d)),
                                           hn::Mul(hn::Set(d, c.leak), hn::LoadU(d, next + i)));
      hn::StoreU(hn::MulAdd(hn::LoadU(d, out + i), slope, kept), d, out + i);
    });
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(StepNeurons);
HWY_EXPORT(StepNeuronsBackward);

size_t StepNeurons(const NeuronConstants& constants, std::span<float> drive,
                   std::span<float> voltage, std::span<float> threshold_rise, uint32_t* fired) {
  return HWY_DYNAMIC_DISPATCH(StepNeurons)(constants, drive, voltage.data(), threshold_rise.data(),
                                           fired);
}

void StepNeuronsBackward(const NeuronConstants& constants, ConstMatrix margin, ConstMatrix later,
                         Matrix gradient) {
  HWY_DYNAMIC_DISPATCH(StepNeuronsBackward)(constants, margin, later, gradient);
}

}  // namespace neuropulse
#endif
