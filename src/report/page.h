// What every HTML report shares.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// For an element's content or a quoted attribute.
std::string Html(std::string_view text);

// A paragraph that names the first few.
std::string FileLine(const std::vector<std::string>& files);

// A whole page around `body`, which loads nothing. A table of the class `sortable` sorts by a click
// on a heading's button, by each cell's `data-key` if it has one.
std::string Page(std::string_view title, std::string_view body);

}  // namespace neuropulse
