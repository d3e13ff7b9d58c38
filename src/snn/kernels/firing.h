// Leaky integrators with a threshold, in floats, forward and backward.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "snn/kernels/events.h"

namespace neuropulse {

struct NeuronConstants {
  float leak;            // Share of the voltage that is left after a step.
  float threshold;       // With no recent spike.
  float threshold_jump;  // Added by a spike.
  float threshold_keep;  // Share of that rise that is left after a step.
  float sharpness;       // Of the surrogate derivative.
};

// One step of a row of neurons. `drive` comes in as the input current, and goes out as the margin:
// voltage less threshold, before any reset. Lists the neurons whose margin is positive at `fired`,
// and returns their count.
size_t StepNeurons(const NeuronConstants& constants, std::span<float> drive,
                   std::span<float> voltage, std::span<float> threshold_rise, uint32_t* fired);

// One step back in time, for rows of neurons. `gradient` comes in for the step's spikes and goes
// out for its input current. `later` is that result for the next step.
void StepNeuronsBackward(const NeuronConstants& constants, ConstMatrix margin, ConstMatrix later,
                         Matrix gradient);

}  // namespace neuropulse
