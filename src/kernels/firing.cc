#include "kernels/firing.h"

#include <array>
#include <bit>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/firing.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

// Stores the lanes that `mask` selects side by side, and returns their count. It may write a whole
// vector. Under g++, CompressStore of Highway 1.0.3 copies its table to the stack on every call
// unless the CPU has an instruction for the job, so the table here is our own.
template <typename D>
HWY_INLINE size_t StoreSelected(D d, hn::Vec<D> values, hn::Mask<D> mask, uint32_t* out) {
  constexpr size_t kWidth = hn::MaxLanes(D());
  if constexpr (kWidth == 1 || HWY_TARGET <= HWY_AVX3) {
    return hn::CompressStore(values, mask, d, out);
  } else {
    alignas(64) static constexpr auto kOrders = [] {
      std::array<std::array<int32_t, kWidth>, size_t{1} << kWidth> orders{};
      for (size_t bits = 0; bits < orders.size(); ++bits) {
        for (size_t lane = 0, count = 0; lane < kWidth; ++lane) {
          if ((bits >> lane & 1) != 0) orders[bits][count++] = static_cast<int32_t>(lane);
        }
      }
      return orders;
    }();
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(d, mask, bits.data());
    const auto order = hn::SetTableIndices(d, kOrders[bits[0]].data());
    hn::StoreU(hn::TableLookupLanes(values, order), d, out);
    return std::popcount(bits[0]);
  }
}

template <typename D>
using Indices = hn::Rebind<uint32_t, D>;

// first, first + 1, ... Highway's Iota fills an array lane by lane.
template <typename D>
HWY_INLINE hn::Vec<D> CountFrom(D d, size_t first) {
  alignas(64) static constexpr std::array<uint32_t, 16> kOffsets = {0, 1, 2,  3,  4,  5,  6,  7,
                                                                    8, 9, 10, 11, 12, 13, 14, 15};
  return hn::Add(hn::Set(d, static_cast<uint32_t>(first)), hn::Load(d, kOffsets.data()));
}

}  // namespace

void RegularPulses(std::span<const uint16_t> rates, const uint16_t* phases,
                   std::span<uint32_t> scratch, Events& events) {
  // Most channels never fire. Gather the others once, and step only those.
  uint32_t* channel = scratch.data();
  uint32_t* rate = channel + scratch.size() / 3;
  uint32_t* level = rate + scratch.size() / 3;
  const auto steps = static_cast<uint32_t>(events.steps());
  size_t active = 0;
  ForEachVector(rates.size(), [&](auto floats, size_t i) HWY_ATTR {
    const Indices<decltype(floats)> d;
    const hn::Rebind<uint16_t, decltype(floats)> narrow;
    const auto r = hn::PromoteTo(d, hn::LoadU(narrow, &rates[i]));
    const auto phase = hn::PromoteTo(d, hn::LoadU(narrow, phases + i));
    const auto pulses = hn::ShiftRight<16>(hn::Add(hn::Mul(r, hn::Set(d, steps)), phase));
    const auto fires = hn::Ne(pulses, hn::Zero(d));
    StoreSelected(d, r, fires, rate + active);
    StoreSelected(d, phase, fires, level + active);
    active += StoreSelected(d, CountFrom(d, i), fires, channel + active);
  });

  const Indices<Wide> d;
  hn::StoreU(hn::Zero(d), d, rate + active);  // Silences the unused lanes of the last vector.
  hn::StoreU(hn::Zero(d), d, level + active);
  const auto carry = hn::Set(d, kFullRate);
  for (size_t t = 0; t < steps; ++t) {
    uint32_t* out = events.Open(t);
    size_t count = 0;
    for (size_t i = 0; i < active; i += kLanes) {
      const auto sum = hn::Add(hn::LoadU(d, level + i), hn::LoadU(d, rate + i));
      hn::StoreU(hn::AndNot(carry, sum), d, level + i);
      count += StoreSelected(d, hn::LoadU(d, channel + i), hn::TestBit(sum, carry), out + count);
    }
    events.Close(t, count);
  }
}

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
    count += StoreSelected(indices, CountFrom(indices, i), hn::RebindMask(indices, fires),
                           fired + count);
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

HWY_EXPORT(RegularPulses);
HWY_EXPORT(StepNeurons);
HWY_EXPORT(StepNeuronsBackward);

void RegularPulses(std::span<const uint16_t> rates, std::span<const uint16_t> phases,
                   std::span<uint32_t> scratch, Events& events) {
  HWY_DYNAMIC_DISPATCH(RegularPulses)(rates, phases.data(), scratch, events);
}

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
