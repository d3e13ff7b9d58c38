#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.h"
#include "neuropulse/input.h"
#include "tables/row_splitter.h"
#include "tables/table.h"

namespace neuropulse {

// The rows of one CSV, TSV or ARFF file, in constant memory.
class TableReader final : public Table {
 public:
  TableReader(const std::string& path, Decimal decimal);

  bool Next() override;
  std::optional<double> Fraction() const override { return lines_.Fraction(); }

  std::string_view Text(size_t column) override { return row_[column]; }
  std::string_view Key(size_t column) override;
  Cell Read(size_t column) override;

 private:
  std::string WhereIsRow() const override;

  const Header& ReadHeader();
  size_t width() const { return header().columns.size(); }
  bool NextLine(std::string_view& line);
  bool NextRow();
  void FinishQuotedCell(std::string_view line);
  bool RepeatsHeader() const;
  void CheckRow() const;

  LineReader lines_;
  std::vector<std::string> first_lines_;
  size_t lines_read_;
  RowSplitter row_;
  CellReader cells_;
  size_t row_line_ = 0;
};

}  // namespace neuropulse
