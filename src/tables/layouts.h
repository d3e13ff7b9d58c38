// What is particular to each public data set.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// The form in which column names are compared: folded, without spaces and any of _-./#
std::string ColumnKey(std::string_view name);

// Columns are named by their keys.
struct TableLayout {
  std::string_view name;                    // Empty for a table that we do not know.
  std::vector<std::string_view> signature;  // Columns that identify the data set.
  std::vector<std::string_view> labels;     // The first that is present is the default label.
  std::vector<std::string_view> leaks;      // Other columns that give the answer away.
};

const TableLayout& FindLayout(std::span<const std::string> keys);

// The column names of a data set that comes without a header, from its first row. Else empty.
std::vector<std::string> ImpliedColumns(std::span<const std::string> row);

// The family of one of NSL-KDD's attack types, or else `type` itself.
std::string_view NslFamily(std::string_view type);

}  // namespace neuropulse
