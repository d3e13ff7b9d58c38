#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.h"

namespace neuropulse {

// The lines of a table. Its first ones can be looked at before they are read.
class TableLines {
 public:
  explicit TableLines(const std::string& path);
  // For a table that grows, whose other lines come one at a time through Push().
  TableLines(std::string name, std::string_view first_line, size_t number);

  const std::string& name() const { return name_; }
  std::span<const std::string> first() const { return first_; }
  bool is_growing() const { return !file_; }

  // `line` must be valid until it has been read.
  void Push(std::string_view line, size_t number);

  // `line` is valid until the next call. Returns false at the end, which a growing table passes.
  bool Next(std::string_view& line);
  size_t number() const { return number_; }  // Of the last line.
  std::optional<double> Fraction() const { return file_ ? file_->Fraction() : std::nullopt; }

 private:
  std::unique_ptr<LineReader> file_;
  std::string name_;
  std::vector<std::string> first_;
  size_t first_read_ = 0;
  std::optional<std::string_view> pushed_;
  size_t number_ = 0;
};

}  // namespace neuropulse
