// Learned receptive fields: the intervals of a number between which the mix of classes differs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "snn/model/scale.h"

namespace neuropulse {

// The first code of each interval after the first: rising, and inside the range.
using Cuts = std::vector<Code>;

// Each cut is the one that says most about the class, and a number that says nothing gets none.
Cuts FitCuts(std::span<const Code> codes, std::span<const uint16_t> labels, size_t classes,
             size_t most_intervals);

}  // namespace neuropulse
