// What every HTML report shares.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// For an element's content or a quoted attribute.
std::string Html(std::string_view text);

// A paragraph in small print.
std::string Note(std::string_view text);

// Of a sortable table, which goes by `key`.
std::string NumberCell(auto key, const std::string& text) {
  return fmt::format(R"(<td class="number" data-key="{}">{})", key, text);
}

// The first `left` headings are over text, and the others over numbers. An empty one does not sort.
std::string SortableTable(std::string_view id, size_t left,
                          const std::vector<std::string>& headings, const std::string& rows);

// A note that names the first few.
std::string FileLine(const std::vector<std::string>& files);

// A whole page around `body`, which loads nothing. A table of the class `sortable` sorts by a click
// on a heading's button, by each cell's `data-key` if it has one.
std::string Page(std::string_view title, std::string_view body);

}  // namespace neuropulse
