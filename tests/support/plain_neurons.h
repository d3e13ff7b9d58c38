// The scalar reference for the integer spiking layer: one neuron at a time, in wide integers.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "snn/kernels/integer_firing.h"

namespace neuropulse {

inline SpikeBits PlainSpikes(const IntegerNeurons& layer, const SpikeBits& input,
                             std::span<const uint32_t> rows) {
  const auto held = [](int value) { return std::clamp(value, -32768, 32767); };
  const auto share = [](int value, int factor) { return (value * factor + 16384) >> 15; };
  const size_t blocks = layer.blocks.size();
  SpikeBits spikes(input.steps(), blocks * kBlockNeurons);
  std::vector<int> voltages(blocks * kBlockNeurons);
  std::vector<int> rises(voltages.size());
  for (size_t t = 0; t < input.steps(); ++t) {
    for (size_t n = 0; n < voltages.size(); ++n) {
      const size_t block = n / kBlockNeurons;
      const size_t own = n % kBlockNeurons;
      const auto weight = [&](const std::vector<SynapseRow>& table, size_t row) {
        return table[block * (table.size() / blocks) + row].Weight(own);
      };
      int drive = layer.blocks[block].bias[own];
      input.ForEach(t, [&](size_t i) { drive += weight(layer.input, rows.empty() ? i : rows[i]); });
      if (t > 0 && !layer.recurrent.empty())
        spikes.ForEach(t - 1, [&](size_t i) { drive += weight(layer.recurrent, i); });
      const int voltage = held(share(voltages[n], layer.leak) + held(drive));
      const bool fires = voltage > held(layer.blocks[block].threshold[own] + rises[n]);
      voltages[n] = fires ? 0 : voltage;
      rises[n] =
          held(share(rises[n], layer.rise_keep) + (fires ? layer.blocks[block].jump[own] : 0));
      spikes.At(t)[n / kWordBits] |= uint64_t{fires} << (n % kWordBits);
    }
  }
  return spikes;
}

}  // namespace neuropulse
