#pragma once

#include <span>
#include <string>
#include <string_view>

#include "neuropulse/detect.h"

namespace neuropulse {

inline constexpr std::string_view kEnergyNote =
    "Energy is an estimate: counted events times constants. It leaves out reading, features, "
    "scaling, norms, softmax, GELU and control, and is not what this machine uses.";

// "12.3 nJ"
std::string WithPrefix(double value, std::string_view unit);

// The work of each module, with its time if `seconds` has any, and then the energy. It starts with
// an empty line, and is nothing for an empty workload.
std::string WorkText(const Workload& workload, std::span<const double> seconds,
                     const EnergyOptions& energy);

}  // namespace neuropulse
