// Kernels that make events: regular pulse trains, and leaky integrators with a threshold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/events.h"

namespace neuropulse {

// Rates and phases are fixed-point fractions of kFullRate, so every CPU gives the same events.
inline constexpr uint32_t kFullRate = 1U << 16;

// Channel i has an event at step t when floor(((t + 1) rates[i] + phases[i]) / kFullRate) steps up.
// `scratch` holds PulseScratchSize(channels) values.
void RegularPulses(std::span<const uint16_t> rates, std::span<const uint16_t> phases,
                   std::span<uint32_t> scratch, Events& events);
constexpr size_t PulseScratchSize(size_t channels) { return 3 * (channels + kEventSlack); }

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
