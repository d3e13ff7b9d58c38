#pragma once

#include <cstddef>
#include <cstdint>

#include "neuropulse/output.h"

namespace neuropulse {

struct RanOptions {
  size_t rows = 50'000;
  uint64_t seed = 1;
};

// Writes and commits a CSV table of labelled, simulated 5G RAN telemetry. See docs/simulation.md.
void SimulateRan(const RanOptions& options, OutputFile& file);

}  // namespace neuropulse
