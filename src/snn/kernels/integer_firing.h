// Kernels that make spikes from integers alone, so every CPU gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "snn/kernels/matrix.h"
#include "snn/kernels/spike_bits.h"

namespace neuropulse {

// Rates and phases are fractions of this.
inline constexpr uint32_t kFullRate = 1U << 16;

// Channel i has a spike at step t when floor(((t + 1) rates[i] + phases[i]) / kFullRate) steps up.
// Both arrays fill whole words of `spikes`.
void RegularPulses(std::span<const uint16_t> rates, std::span<const uint16_t> phases,
                   SpikeBits& spikes);

// Neurons come in blocks whose sums fit in registers.
inline constexpr size_t kBlockNeurons = 128;
using BlockValues = std::array<int16_t, kBlockNeurons>;

// The int8 weights from one input to a block. A word has neuron i + 64 in its high byte and neuron
// i, plus 128, in its low byte. A sum of words and a sum of high bytes then give both neurons'
// sums, and no weight has to be widened.
class alignas(64) SynapseRow {
 public:
  static constexpr size_t kWords = kBlockNeurons / 2;
  static constexpr int kLowOffset = 128;

  explicit SynapseRow(const BlockValues& weights = {}) {
    for (size_t i = 0; i < kWords; ++i) {
      words_[i] = static_cast<int16_t>(weights[i + kWords] * 256 + weights[i] + kLowOffset);
    }
  }

  int Weight(size_t neuron) const {
    return neuron < kWords ? (words_[neuron] & 0xFF) - kLowOffset : words_[neuron - kWords] >> 8;
  }
  // The weights that are not zero.
  uint32_t FanOut() const {
    uint32_t count = 0;
    for (size_t i = 0; i < kWords; ++i) count += (Weight(i) != 0) + (Weight(i + kWords) != 0);
    return count;
  }
  const int16_t* words() const { return words_.data(); }

 private:
  std::array<int16_t, kWords> words_{};
};

// Each neuron has a unit of its own, which these share with its weights.
struct alignas(64) NeuronBlock {
  BlockValues bias{};
  BlockValues threshold{};  // With no recent spike.
  BlockValues jump{};       // Added to the threshold by a spike.
};

// A recurrent layer of Eq. 3-6. No sum of the weights of one step may leave 16 bits.
struct IntegerNeurons {
  int16_t leak = 0;       // Share of the voltage that is left after a step, in 2^-15.
  int16_t rise_keep = 0;  // The same for the threshold's rise.
  std::vector<NeuronBlock> blocks;
  std::vector<SynapseRow> input;      // [blocks, inputs]
  std::vector<SynapseRow> recurrent;  // [blocks, neurons], or none.
};

// What one record has done to a layer. The arrays fill whole blocks.
struct NeuronState {
  NeuronState(size_t steps, size_t neurons);

  AlignedVector<int16_t> voltages;
  AlignedVector<int16_t> rises;
  AlignedVector<int16_t> counts;  // Of spikes.
  SpikeBits spikes;
};

// Runs the steps from `first` to before `end`; step 0 starts from rest. Channel i of `input` drives
// the row rows[i], or the row i if `rows` is empty.
void RunNeurons(const IntegerNeurons& neurons, const SpikeBits& input,
                std::span<const uint32_t> rows, size_t first, size_t end, NeuronState& state);

}  // namespace neuropulse
