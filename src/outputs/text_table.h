#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/text.h"

namespace neuropulse {

using TextRow = std::vector<std::string>;

// Aligned columns: the first `left` to the left, the others to the right. Cells are made printable.
std::string TextTable(std::vector<TextRow> rows, size_t left = 1);

// "label: a, b, c", wrapped at 100 columns. Items are made printable.
std::string WrappedList(const std::string& label, const std::vector<std::string>& items);

std::string Percent(std::optional<double> share);  // 12.34%, or n/a

}  // namespace neuropulse
