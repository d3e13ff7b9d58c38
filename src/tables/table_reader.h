#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "neuropulse/input.h"
#include "tables/row_splitter.h"
#include "tables/table.h"
#include "tables/table_lines.h"

namespace neuropulse {

// The rows of one CSV, TSV or ARFF file, in constant memory.
class TableReader final : public Table {
 public:
  TableReader(std::shared_ptr<TableLines> lines, Decimal decimal);

  bool Next() override;
  std::optional<double> Fraction() const override { return lines_->Fraction(); }

  std::string_view Text(size_t column) override { return row_[column]; }
  std::string_view Key(size_t column) override;
  Cell Read(size_t column) override;
  std::string WhereIsRow() const override;

 private:
  RowSplitter ReadHeader();
  size_t width() const { return header().columns.size(); }
  bool NextRow();
  void FinishQuotedCell(std::string_view line);
  bool RepeatsHeader() const;
  void CheckRow() const;

  std::shared_ptr<TableLines> lines_;
  RowSplitter row_;
  CellReader cells_;
  size_t row_line_ = 0;
};

}  // namespace neuropulse
