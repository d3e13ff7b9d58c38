#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "snn/model/examples.h"

namespace neuropulse {

// Joins equal records of one class into the first of them, which gets the sum of their counts.
Examples Distinct(const Examples& examples);

// Divides records into at most `cells` groups of similar ones, and returns the rows of each. A
// small group that lies apart gets a cell before a large one is cut finely.
std::vector<std::vector<uint32_t>> Partition(const Examples& examples,
                                             std::span<const Feature> features, size_t cells);

}  // namespace neuropulse
