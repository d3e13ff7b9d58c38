#pragma once

#include <csv.h>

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

  size_t size() const { return ends_.size(); }
  bool blank() const { return text_.empty(); }
  std::string_view operator[](size_t cell) const {
    const size_t start = cell == 0 ? 0 : ends_[cell - 1];
    return {text_.data() + start, ends_[cell] - start};
  }

 private:
  csv_parser parser_{};
  std::string text_;
  std::vector<size_t> ends_;
  bool complete_ = false;
};

}  // namespace neuropulse
