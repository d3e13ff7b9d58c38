#include "tables/json_splitter.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/fail.h"
#include "io/line_reader.h"
#include "io/text.h"

namespace neuropulse {

void JsonSplitter::StartLine(std::string_view line) {
  is_in_string_ = is_escaped_ = false;
  if (depth_ == 0 || has_list_ || !line.starts_with('{')) return;
  // Without indentation, an object in a list starts its line too.
  if (text_.ends_with('[') || (text_.ends_with(',') && Trim(line) == "{")) return;
  Clear();
  Fail("the JSON object above this line is cut off");
}

bool JsonSplitter::Add(char c) {
  if (is_in_string_) {
    text_ += c;
    if (std::exchange(is_escaped_, false)) return false;
    is_escaped_ = c == '\\';
    is_in_string_ = c != '"';
    return !is_in_string_ && is_in_list_;
  }
  // A blank is kept only where it could part two numbers or words.
  if ((c == ' ' || c == '\t' || c == '\0') &&
      (text_.empty() || std::isalnum(static_cast<unsigned char>(text_.back())) == 0))
    return false;
  is_in_string_ = c == '"';
  if (is_in_string_ && has_list_) text_.clear();
  if (c == '[' || c == ']') {
    is_in_list_ = c == '[' && !list_key_.empty() && text_.ends_with(':') &&
                  std::string_view(text_).substr(0, text_.size() - 1).ends_with(list_key_);
    has_list_ |= is_in_list_;
  }
  text_ += c;
  depth_ += (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
  return depth_ == 0;
}

std::optional<std::string> JsonSplitter::Take(std::string_view& line) {
  if (depth_ == 0) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t,[]"), line.size()));
    if (!line.empty() && line[0] != '{')
      Fail("{} is not a JSON object", Quoted(std::exchange(line, "")));
  }
  bool has_ended = false;
  while (!line.empty() && !has_ended && text_.size() <= kMaxLineBytes) {
    has_ended = Add(line.front());
    line.remove_prefix(1);
  }
  if (text_.size() > kMaxLineBytes) {
    Clear();
    line = {};
    Fail("a JSON object is limited to 1 MiB");
  }
  if (has_list_ && depth_ == 0) Clear();
  if (!has_ended || text_.empty()) return std::nullopt;
  return std::exchange(text_, "");
}

bool BeginsJson(std::string_view line) {
  line = Trim(line);
  if (line == "[") return true;
  if (line.starts_with('[')) line = Trim(line.substr(1));
  return line == "{" || (line.starts_with('{') && Trim(line.substr(1)).starts_with('"'));
}

}  // namespace neuropulse
