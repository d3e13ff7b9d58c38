// The header of Weka's ARFF format.
#pragma once

#include <span>
#include <string>

#include "tables/header.h"

namespace neuropulse {

bool IsArff(std::span<const std::string> lines);

// Throws Error, naming `file` and the line.
Header ReadArffHeader(std::span<const std::string> lines, const std::string& file);

}  // namespace neuropulse
