// Works out, from the first lines of a table, how it is written and what its columns are called.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tables/numbers.h"

namespace neuropulse {

struct Column {
  std::string name;
  bool nominal = false;  // The file itself says that it is categorical.
};

struct Header {
  std::vector<Column> columns;
  char separator = ',';
  char quote = '"';
  DecimalMark decimal = DecimalMark::kPoint;
  size_t lines = 0;               // Before the data.
  bool implied = false;           // The names come from a known layout, not from the file.
  bool total_is_a_value = false;  // Several rows begin with "Total", so it marks no row of totals.
};

// Whether a row that begins with this cell may be a spreadsheet's row of totals.
bool IsTotal(std::string_view cell);

// For delimited text. Throws Error, naming `file`, if there is no header and none is implied.
Header FindHeader(std::span<const std::string> lines, const std::string& file);

}  // namespace neuropulse
