#pragma once

#include <stdexcept>

namespace neuropulse {

// Thrown for a bad file or setting. The message names the file, the line if there is one, and the
// cause. It may quote the input, so pass it through Printable() before it goes to a terminal.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace neuropulse
