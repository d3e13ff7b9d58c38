#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "neuropulse/error.h"

namespace neuropulse {

// A folder that goes when the test ends.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string Path(std::string_view name) const { return folder_ / name; }
  // Returns the file's path.
  std::string Write(std::string_view bytes, std::string_view name = "table.csv") const;
  size_t FileCount() const;

 private:
  std::filesystem::path folder_;
};

std::string ReadBytes(const std::string& path);

// Matches a function that throws Error with `text` in its message.
inline auto FailsWith(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace neuropulse
