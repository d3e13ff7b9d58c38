#include "tables/json_splitter.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "io/line_reader.h"
#include "io/text.h"

namespace neuropulse {

void JsonSplitter::StartLine(std::string_view line) {
  if (depth_ == 0 || !line.starts_with('{')) return;
  // Without indentation, an object in a list starts its line too.
  if (text_.ends_with('[') || (text_.ends_with(',') && Trim(line) == "{")) return;
  Clear();
  Fail("the JSON object above this line is cut off");
}

std::optional<std::string> JsonSplitter::Take(std::string_view& line) {
  if (depth_ == 0) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t,[]"), line.size()));
    if (!line.empty() && line[0] != '{')
      Fail("{} is not a JSON object", Quoted(std::exchange(line, "")));
  }
  bool is_in_string = false;
  size_t end = 0;
  while (end < line.size() && (end == 0 || depth_ > 0)) {
    const char c = line[end++];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string && c == '\\') end = std::min(end + 1, line.size());
    if (!is_in_string) depth_ += (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
  }
  text_ += Trim(line.substr(0, end));
  line.remove_prefix(end);
  if (text_.size() > kMaxLineBytes) {
    Clear();
    Fail("a JSON object is limited to 1 MiB");
  }
  if (depth_ > 0 || text_.empty()) return std::nullopt;
  return std::exchange(text_, "");
}

bool BeginsJson(std::string_view line) {
  line = Trim(line);
  if (line == "[") return true;
  if (line.starts_with('[')) line = Trim(line.substr(1));
  return line == "{" || (line.starts_with('{') && Trim(line.substr(1)).starts_with('"'));
}

}  // namespace neuropulse
