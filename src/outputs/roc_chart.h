#pragma once

#include <cstdint>
#include <string>

#include "neuropulse/detect.h"

namespace neuropulse {

enum class RocAxis : uint8_t { kLinear, kLogarithmic };  // Of false alarms.

// The curves by class and by alert, with the CSS classes `scan` and `flood`. Both have points.
std::string RocSvg(const Evaluation& evaluation, RocAxis axis);

}  // namespace neuropulse
