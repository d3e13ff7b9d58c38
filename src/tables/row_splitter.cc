#include "tables/row_splitter.h"

#include <new>
#include <utility>

#include "io/text.h"

namespace neuropulse {

RowSplitter::RowSplitter(char separator, char quote) {
  csv_init(&parser_, CSV_REPALL_NL);
  csv_set_delim(&parser_, separator);
  csv_set_quote(&parser_, quote);
  csv_set_blk_size(&parser_, size_t{1} << 16);  // libcsv grows its buffer by this much at a time.
}

RowSplitter::~RowSplitter() { csv_free(&parser_); }

bool RowSplitter::Feed(std::string_view line) {
  if (std::exchange(complete_, false)) {
    text_.clear();
    ends_.clear();
  }
  const auto on_cell = [](void* data, size_t size, void* self) {
    auto& row = *static_cast<RowSplitter*>(self);
    std::string_view cell = Trim({static_cast<const char*>(data), size});
    // ARFF allows both kinds of quote, and libcsv knows one at a time.
    if (row.parser_.quote_char != '"' && cell.size() > 1 && cell[0] == '"' && cell.back() == '"') {
      cell = cell.substr(1, cell.size() - 2);
    }
    row.text_ += cell;
    row.ends_.push_back(row.text_.size());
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
