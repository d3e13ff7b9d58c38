#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.h"
#include "neuropulse/input.h"
#include "tables/header.h"
#include "tables/layouts.h"
#include "tables/numbers.h"
#include "tables/row_splitter.h"

namespace neuropulse {

// The rows of one CSV, TSV or ARFF file, in constant memory. Failures throw Error.
class TableReader {
 public:
  TableReader(const std::string& path, Decimal decimal);

  const std::string& name() const { return lines_.name(); }
  const Header& header() const { return header_; }
  const TableLayout& layout() const { return *layout_; }
  std::optional<double> Fraction() const { return lines_.Fraction(); }

  // The column of that name, in any letter case and spacing. Throws if two fit equally well.
  std::optional<size_t> Find(std::string_view name) const;
  // Each of `names`. Throws if any is absent, saying that `wanted_by` needs it.
  std::vector<size_t> FindAll(const std::vector<std::string>& names,
                              std::string_view wanted_by) const;
  // The first names, for a message.
  std::string ColumnList() const;

  // Moves to the next row that holds data. Returns false at the end.
  bool Next();

  // These concern the current row.
  std::string_view Text(size_t column) const { return row_[column]; }
  std::string_view Key(size_t column);  // Empty for a missing value.
  Cell Read(size_t column);             // Throws if it is ambiguous.
  std::string Where(size_t column) const;

 private:
  bool NextLine(std::string_view& line);
  bool NextRow();
  void FinishQuotedCell(std::string_view line);
  bool RepeatsHeader() const;
  void CheckRow() const;

  LineReader lines_;
  std::vector<std::string> first_lines_;
  Header header_;
  std::vector<std::string> keys_;
  const TableLayout* layout_;
  RowSplitter row_;
  CellReader cells_;
  size_t lines_read_;
  size_t row_line_ = 0;
};

}  // namespace neuropulse
