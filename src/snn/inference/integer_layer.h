// A spiking layer with int8 weights and 16-bit voltages, and what the last record did to it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "neuropulse/detect.h"
#include "snn/kernels/integer_firing.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Rounds the weights of spiking layer `index`. Each neuron's unit is the one in which its largest
// weight is near 127 and its threshold is a whole number.
IntegerNeurons RoundLayer(const ModelData& model, const Layout& layout, size_t index);

class IntegerLayer {
 public:
  IntegerLayer(const ModelData& model, const Layout& layout, size_t index);

  // As RunNeurons.
  void Run(const SpikeBits& input, std::span<const uint32_t> rows, size_t first, size_t end) {
    RunNeurons(neurons_, input, rows, first, end, state_);
  }

  const SpikeBits& spikes() const { return state_.spikes; }
  // Of each neuron's spikes, with zeros to the end of the block.
  std::span<const int16_t> counts() const { return state_.counts; }

  // For the first `steps` of the last record, whose input this was.
  Operations Count(const SpikeBits& input, std::span<const uint32_t> rows, size_t steps) const;

 private:
  size_t size_;
  IntegerNeurons neurons_;
  NeuronState state_;
  std::vector<uint32_t> input_fan_out_;  // Weights that are not zero, for each row.
  std::vector<uint32_t> recurrent_fan_out_;
};

}  // namespace neuropulse
