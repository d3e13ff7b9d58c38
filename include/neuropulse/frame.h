// Tables in memory.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "neuropulse/input.h"

namespace neuropulse {

// A view of the caller's columns, for Input::frame. Its cells mean what those of a file would.
struct DataFrame {
  struct Column {
    std::string name;
    const float* cells = nullptr;  // NaN is a missing value.
    std::ptrdiff_t stride = 1;     // Floats from one row to the next.
    // If there are any, a cell is an index into them, and any other cell is missing.
    std::vector<std::string> words = {};
    bool nominal = false;  // It is categorical, even if its words are numbers.
  };

  std::string name = "the frame";  // For messages, which count its rows from 0.
  size_t rows = 0;
  std::vector<Column> columns = {};
  std::optional<Column> labels = {};
};

struct StoredTable {
  // As in a DataFrame.
  struct Column {
    std::string name;
    std::vector<double> cells = {};
    std::vector<std::string> words = {};
    bool nominal = false;
  };

  std::vector<Column> columns;
  std::optional<Column> labels;  // With the classes that training would give them.
};

// Reads files, without the columns whose names mark them as identifiers or answers, unless they are
// in `keep`. Throws Error for bad input.
StoredTable ReadTable(const Input& input, const std::vector<std::string>& keep = {},
                      const ProgressCallback& progress = {});

// Labels with the same key are one class.
std::string LabelKey(std::string_view label);

}  // namespace neuropulse
