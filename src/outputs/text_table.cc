#include "outputs/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/output_file.h"

namespace neuropulse {

std::string TextTable(std::vector<TextRow> rows, size_t left) {
  std::vector<size_t> widths;
  for (TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += i < left ? fmt::format("{:<{}}  ", row[i], widths[i])
                       : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string WrappedList(const std::string& label, const std::vector<std::string>& items) {
  constexpr size_t kWidth = 100;
  std::string text;
  std::string line = label + ":";
  for (const std::string& item : items) {
    const std::string word = Printable(item) + (&item == &items.back() ? "" : ",");
    if (line.size() + 1 + word.size() > kWidth) text += std::exchange(line, " ") + '\n';
    line += ' ' + word;
  }
  return text + line + '\n';
}

std::string Percent(std::optional<double> share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "n/a";
}

}  // namespace neuropulse
