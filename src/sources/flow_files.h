#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/input_file.h"
#include "neuropulse/input.h"

namespace neuropulse {

struct FlowFile {
  std::string name;
  std::function<InputFile()> open = {};
  bool is_pipe = false;  // It can be opened only once.
  // It lay beside a conn log, and is read only for its events. So its faults are only warnings.
  bool is_companion = false;
};

// The input's files, with the traffic in a folder or a zip archive in its place. Throws Error for
// one that is missing.
std::vector<FlowFile> FlowFiles(const Input& input);

// The files, for a message.
std::string NameOf(const Input& input);

}  // namespace neuropulse
