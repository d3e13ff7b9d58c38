#include "tables/row_splitter.h"

#include <new>

#include "io/text.h"

namespace neuropulse {

RowSplitter::RowSplitter(char separator, char quote) {
  csv_init(&parser_, CSV_REPALL_NL);
  csv_set_delim(&parser_, separator);
  csv_set_quote(&parser_, quote);
  csv_set_blk_size(&parser_, size_t{1} << 16);  // libcsv grows its buffer by this much at a time.
}

RowSplitter::~RowSplitter() { csv_free(&parser_); }

void RowSplitter::Reset() {
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  complete_ = true;
}

// libcsv copies each byte and calls back for each cell, which takes as long as the whole network.
void RowSplitter::SplitUnquoted(std::string_view line) {
  text_ = line;
  const auto separator = static_cast<char>(parser_.delim_char);
  for (size_t start = 0, end = 0; start <= line.size(); start = ++end) {
    while (end < line.size() && line[end] != separator) ++end;
    const std::string_view cell = Trim({line.data() + start, end - start});
    cells_.push_back({static_cast<size_t>(cell.data() - line.data()), cell.size()});
  }
}

bool RowSplitter::Feed(std::string_view line) {
  if (complete_) {
    text_.clear();
    cells_.clear();
    const auto has = [&](char c) { return line.find(c) != std::string_view::npos; };
    if (has(static_cast<char>(parser_.delim_char)) && !has('"') &&
        !has(static_cast<char>(parser_.quote_char))) {
      SplitUnquoted(line);
      return true;
    }
    complete_ = false;
  }
  const auto on_cell = [](void* data, size_t size, void* self) {
    auto& row = *static_cast<RowSplitter*>(self);
    std::string_view cell = Trim({static_cast<const char*>(data), size});
    // ARFF allows both kinds of quote, and libcsv knows one at a time.
    if (row.parser_.quote_char != '"' && cell.size() > 1 && cell[0] == '"' && cell.back() == '"') {
      cell = cell.substr(1, cell.size() - 2);
    }
    row.cells_.push_back({row.text_.size(), cell.size()});
    row.text_ += cell;
  };
  const auto on_row = [](int /*end*/, void* self) {
    static_cast<RowSplitter*>(self)->complete_ = true;
  };
  for (const std::string_view part : {line, std::string_view("\n")}) {
    if (csv_parse(&parser_, part.data(), part.size(), on_cell, on_row, this) != part.size()) {
      throw std::bad_alloc();
    }
  }
  return complete_;
}

}  // namespace neuropulse
