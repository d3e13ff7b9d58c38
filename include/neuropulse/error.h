#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace neuropulse {

// Thrown for a bad file or setting. The message names the file, the line if there is one, and the
// cause. It may quote the input, so pass it through Printable() before it goes to a terminal.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `text` with control characters, line ends too, and invalid UTF-8 written as escapes.
std::string Printable(std::string_view text);

}  // namespace neuropulse
