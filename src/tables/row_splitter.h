#pragma once

#include <csv.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// Turns lines into rows of trimmed cells. A quoted cell may run over several lines.
class RowSplitter {
 public:
  RowSplitter(char separator, char quote);
  ~RowSplitter();
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;

  // Returns true if the line ends a row, whose cells are then valid until the next call.
  bool Feed(std::string_view line);
  // Forgets a row that has not ended.
  void Reset();

  size_t size() const { return cells_.size(); }
  bool blank() const {
    return std::ranges::all_of(cells_, [](Place cell) { return cell.size == 0; });
  }
  std::string_view operator[](size_t cell) const {
    return {text_.data() + cells_[cell].start, cells_[cell].size};
  }

 private:
  struct Place {
    size_t start;
    size_t size;
  };

  void SplitUnquoted(std::string_view line);

  csv_parser parser_{};
  std::string text_;
  std::vector<Place> cells_;
  bool complete_ = true;
};

}  // namespace neuropulse
