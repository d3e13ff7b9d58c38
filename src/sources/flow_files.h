#pragma once

#include <string>
#include <vector>

#include "neuropulse/input.h"

namespace neuropulse {

// The paths, with the Zeek logs under a folder in its place. Throws Error for one that is missing.
std::vector<std::string> FlowFiles(const std::vector<std::string>& paths);

// The files, for a message.
std::string NameOf(const Input& input);

}  // namespace neuropulse
