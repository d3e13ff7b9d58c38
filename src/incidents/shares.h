#pragma once

#include <span>
#include <vector>

#include "snn/inference/engine.h"

namespace neuropulse {

// Each feature's share in how much more suspicious `record` is than `typical`: its Shapley value,
// estimated from a few fixed orders in which the features take on the record's values. Features of
// traffic say the same thing in several ways, so resetting one at a time would find none of them.
std::vector<float> ShapleyValues(Engine& engine, std::span<const Code> record,
                                 std::span<const Code> typical);

}  // namespace neuropulse
