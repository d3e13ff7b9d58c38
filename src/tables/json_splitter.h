#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace neuropulse {

// Finds the JSON objects in lines. They may share a line, run over several, or stand in an array.
class JsonSplitter {
 public:
  // Takes text off the front of `line`, up to the end of an object, and then returns that object.
  // Throws Error, with the cause alone, for other text. It can then go on with what is left.
  std::optional<std::string> Take(std::string_view& line);

  // Call it before each line. Throws Error if a new object cuts the last one off.
  void StartLine(std::string_view line);

  // The start of an object that has not ended.
  const std::string& unfinished() const { return text_; }

 private:
  void Clear() { *this = {}; }

  std::string text_;
  int depth_ = 0;
};

// Whether such a stream may begin with this line.
bool BeginsJson(std::string_view line);

}  // namespace neuropulse
