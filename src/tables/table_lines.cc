#include "tables/table_lines.h"

#include <utility>

namespace neuropulse {

// An ARFF header takes a line for each column, so it may run past the usual sample.
TableLines::TableLines(const std::string& path)
    : file_(std::make_unique<LineReader>(path)), name_(file_->name()) {
  constexpr size_t kSampleLines = 500;
  size_t bytes = 0;
  size_t counted = 0;
  for (std::string_view line;
       counted < kSampleLines && bytes < 2 * kMaxLineBytes && file_->Next(line);) {
    first_.emplace_back(line);
    bytes += line.size() + sizeof(std::string);
    counted += line.empty() || line[0] == '@' || line[0] == '%' ? 0 : 1;
  }
}

TableLines::TableLines(std::string name, std::string_view first_line, size_t number)
    : name_(std::move(name)), first_{std::string(first_line)}, number_(number - 1) {}

void TableLines::Push(std::string_view line, size_t number) {
  first_read_ = first_.size();
  pushed_ = line;
  number_ = number - 1;
}

bool TableLines::Next(std::string_view& line) {
  if (first_read_ < first_.size()) {
    line = first_[first_read_++];
  } else if (pushed_) {
    line = *pushed_;
    pushed_.reset();
  } else if (!file_ || !file_->Next(line)) {
    return false;
  }
  ++number_;
  return true;
}

}  // namespace neuropulse
