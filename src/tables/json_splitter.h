#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace neuropulse {

// Finds the JSON objects in lines. They may share a line, run over several, or stand in an array.
class JsonSplitter {
 public:
  JsonSplitter() = default;
  // An object with lists under `list_key`, which has its quotes, gives their strings instead of
  // itself, and may be of any size.
  explicit JsonSplitter(std::string_view list_key) : list_key_(list_key) {}

  // Takes text off the front of `line`, up to the end of an object, and then returns that object.
  // Throws Error, with the cause alone, for other text. It can then go on with what is left.
  std::optional<std::string> Take(std::string_view& line);

  // Call it before each line, but not between the pieces of one. Throws Error if a new object cuts
  // the last one off.
  void StartLine(std::string_view line);

  bool is_in_object() const { return depth_ > 0; }
  // The start of an object that has not ended.
  const std::string& unfinished() const { return text_; }

 private:
  void Clear() { *this = JsonSplitter(list_key_); }
  // Returns whether `c` ends an object, or a string of a list.
  bool Add(char c);

  std::string_view list_key_;
  std::string text_;
  int64_t depth_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
  bool has_list_ = false;
  bool is_in_list_ = false;
};

// Whether such a stream may begin with this line.
bool BeginsJson(std::string_view line);

}  // namespace neuropulse
