#include "tables/arff.h"

#include <algorithm>

#include "base/fail.h"
#include "io/text.h"

namespace neuropulse {
namespace {

bool IsComment(std::string_view line) { return Trim(line).empty() || Trim(line)[0] == '%'; }

bool Declares(std::string_view line, std::string_view keyword) {
  return Folded(Trim(line).substr(0, keyword.size())) == keyword;
}

// `text` is what follows @attribute. The name is empty if it cannot be read.
Column ReadAttribute(std::string_view text) {
  const bool quoted = text.starts_with('\'') || text.starts_with('"');
  const size_t start = quoted ? 1 : 0;
  const size_t end = text.find_first_of(quoted ? text.substr(0, 1) : " \t{", start);
  if (end == std::string_view::npos) return {};
  return {std::string(text.substr(start, end - start)),
          Trim(text.substr(end + start)).starts_with('{')};
}

}  // namespace

bool IsArff(std::span<const std::string> lines) {
  const auto first = std::ranges::find_if_not(lines, IsComment);
  return first != lines.end() && Declares(*first, "@relation");
}

Header ReadArffHeader(std::span<const std::string> lines, const std::string& file) {
  constexpr std::string_view kAttribute = "@attribute";
  Header header{.columns = {}, .quote = '\''};
  for (const std::string& line : lines) {
    ++header.lines;
    if (IsComment(line) || Declares(line, "@relation")) continue;
    if (Declares(line, "@data") && !header.columns.empty()) {
      const auto data = std::ranges::find_if_not(lines.subspan(header.lines), IsComment);
      if (data != lines.end() && Trim(*data).starts_with('{')) {
        Fail("{}:{}: sparse ARFF is not supported; save it in the dense form", file, header.lines);
      }
      return header;
    }
    Column column;
    if (Declares(line, kAttribute)) {
      column = ReadAttribute(Trim(Trim(line).substr(kAttribute.size())));
    }
    if (column.name.empty()) {
      Fail("{}:{}: expected '@attribute NAME TYPE', found {}", file, header.lines, Quoted(line));
    }
    header.columns.push_back(std::move(column));
  }
  Fail("{}: no @data line ends the ARFF header within {} lines", file, lines.size());
}

}  // namespace neuropulse
