#include "snn/kernels/integer_firing.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "snn/kernels/integer_firing.cc"
#include <hwy/foreach_target.h>

#include "snn/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace neuropulse::HWY_NAMESPACE {
namespace {

using Shorts = hn::ScalableTag<int16_t>;
using ShortVector = hn::Vec<Shorts>;
constexpr size_t kShortLanes = hn::MaxLanes(Shorts());
constexpr size_t kWordVectors = kWordBits / kShortLanes;
static_assert(SynapseRow::kWords == kWordBits && std::endian::native == std::endian::little);

template <typename D>
HWY_INLINE uint64_t BitsOf(D d, hn::Mask<D> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// The sum of some synapse rows. It wraps around on the way, and is right at the end.
class RowSum {
 public:
  HWY_INLINE RowSum() {
#pragma GCC unroll 8
    for (size_t v = 0; v < kWordVectors; ++v) words_[v] = highs_[v] = hn::Zero(Shorts());
  }

  // Adds row_of(i) for each channel i that has a spike.
  template <typename RowOf>
  HWY_INLINE void Add(std::span<const uint64_t> spikes, const RowOf& row_of) {
    for (size_t word = 0; word < spikes.size(); ++word) {
      rows_ += std::popcount(spikes[word]);
      for (uint64_t left = spikes[word]; left != 0; left &= left - 1) {
        const int16_t* row = row_of(word * kWordBits + std::countr_zero(left)).words();
#pragma GCC unroll 8
        for (size_t v = 0; v < kWordVectors; ++v) {
          const ShortVector pair = hn::Load(Shorts(), row + v * kShortLanes);
          words_[v] = hn::Add(words_[v], pair);
          highs_[v] = hn::Add(highs_[v], hn::ShiftRight<8>(pair));
        }
      }
    }
  }

  // Vector v of the block's first 64 neurons, or of its last.
  HWY_INLINE ShortVector Of(size_t half, size_t v) const {
    if (half == 1) return highs_[v];
    const auto offsets = hn::Set(Shorts(), static_cast<int16_t>(rows_ * SynapseRow::kLowOffset));
    return hn::Sub(hn::Sub(words_[v], offsets), hn::ShiftLeft<8>(highs_[v]));
  }

 private:
  ShortVector words_[kWordVectors];
  ShortVector highs_[kWordVectors];
  size_t rows_ = 0;
};

HWY_INLINE void StepBlock(const IntegerNeurons& neurons, size_t block, const RowSum& sum,
                          NeuronState& state, uint64_t* fired) {
  const Shorts d;
  const NeuronBlock& own = neurons.blocks[block];
  const auto leak = hn::Set(d, neurons.leak);
  const auto keep = hn::Set(d, neurons.rise_keep);
  int16_t* voltages = &state.voltages[block * kBlockNeurons];
  int16_t* rises = &state.rises[block * kBlockNeurons];
  int16_t* counts = &state.counts[block * kBlockNeurons];
#pragma GCC unroll 2
  for (size_t half = 0; half < 2; ++half) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (size_t v = 0; v < kWordVectors; ++v) {
      const size_t i = half * kWordBits + v * kShortLanes;
      const auto drive = hn::SaturatedAdd(sum.Of(half, v), hn::Load(d, &own.bias[i]));
      const auto voltage =
          hn::SaturatedAdd(hn::MulFixedPoint15(hn::Load(d, voltages + i), leak), drive);
      const auto rise = hn::Load(d, rises + i);
      const auto fires = hn::Gt(voltage, hn::SaturatedAdd(hn::Load(d, &own.threshold[i]), rise));
      const auto jump = hn::IfThenElseZero(fires, hn::Load(d, &own.jump[i]));
      hn::Store(hn::IfThenZeroElse(fires, voltage), d, voltages + i);
      hn::Store(hn::SaturatedAdd(hn::MulFixedPoint15(rise, keep), jump), d, rises + i);
      hn::Store(hn::Sub(hn::Load(d, counts + i), hn::VecFromMask(d, fires)), d, counts + i);
      bits |= BitsOf(d, fires) << (v * kShortLanes);
    }
    fired[half] = bits;
  }
}

}  // namespace

void RegularPulses(const uint16_t* rates, const uint16_t* phases, SpikeBits& spikes) {
  const hn::RebindToUnsigned<Shorts> d;
  for (size_t word = 0; word < spikes.words(); ++word) {
    const size_t first = word * kWordBits;
    hn::Vec<decltype(d)> levels[kWordVectors];
#pragma GCC unroll 8
    for (size_t v = 0; v < kWordVectors; ++v)
      levels[v] = hn::LoadU(d, phases + first + v * kShortLanes);
    for (size_t t = 0; t < spikes.steps(); ++t) {
      uint64_t bits = 0;
#pragma GCC unroll 8
      for (size_t v = 0; v < kWordVectors; ++v) {
        const auto rate = hn::LoadU(d, rates + first + v * kShortLanes);
        levels[v] = hn::Add(levels[v], rate);
        bits |= BitsOf(d, hn::Lt(levels[v], rate)) << (v * kShortLanes);  // It wrapped around.
      }
      spikes.At(t)[word] = bits;
    }
  }
}

void RunNeurons(const IntegerNeurons& neurons, const SpikeBits& input,
                std::span<const uint32_t> rows, size_t first, size_t end, NeuronState& state) {
  const size_t blocks = neurons.blocks.size();
  const size_t inputs = neurons.input.size() / blocks;
  const size_t laterals = neurons.recurrent.size() / blocks;
  for (size_t i = 0; first == 0 && i < state.counts.size(); i += kShortLanes) {
    for (int16_t* values : {&state.voltages[i], &state.rises[i], &state.counts[i]})
      hn::Store(hn::Zero(Shorts()), Shorts(), values);
  }
  for (size_t t = first; t < end; ++t) {
    for (size_t block = 0; block < blocks; ++block) {
      RowSum sum;
      const SynapseRow* table = &neurons.input[block * inputs];
      if (rows.empty()) {
        sum.Add(input.At(t), [&](size_t i) -> auto& { return table[i]; });
      } else {
        sum.Add(input.At(t), [&](size_t i) -> auto& { return table[rows[i]]; });
      }
      if (t > 0 && laterals > 0) {
        table = &neurons.recurrent[block * laterals];
        sum.Add(state.spikes.At(t - 1), [&](size_t i) -> auto& { return table[i]; });
      }
      StepBlock(neurons, block, sum, state, &state.spikes.At(t)[2 * block]);
    }
  }
}

}  // namespace neuropulse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace neuropulse {

HWY_EXPORT(RegularPulses);
HWY_EXPORT(RunNeurons);

void RegularPulses(std::span<const uint16_t> rates, std::span<const uint16_t> phases,
                   SpikeBits& spikes) {
  HWY_DYNAMIC_DISPATCH(RegularPulses)(rates.data(), phases.data(), spikes);
}

NeuronState::NeuronState(size_t steps, size_t neurons)
    : voltages(RoundUp(neurons, kBlockNeurons)),
      rises(voltages.size()),
      counts(voltages.size()),
      spikes(steps, voltages.size()) {}

void RunNeurons(const IntegerNeurons& neurons, const SpikeBits& input,
                std::span<const uint32_t> rows, size_t first, size_t end, NeuronState& state) {
  HWY_DYNAMIC_DISPATCH(RunNeurons)(neurons, input, rows, first, end, state);
}

}  // namespace neuropulse
#endif
