#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/text.h"
#include "tables/json_splitter.h"
#include "tables/table.h"
#include "tables/table_lines.h"

namespace neuropulse {

// The JSON metrics of srsRAN's gNB, as a row for each phone in each report. A row also has the
// values of its cell and of the whole report.
class SrsranReader final : public Table {
 public:
  // The columns are srsRAN's usual ones, `more`, and any others that a file's first rows have.
  explicit SrsranReader(std::shared_ptr<TableLines> lines, std::span<const std::string> more = {});

  bool Next() override;
  std::optional<double> Fraction() const override { return lines_->Fraction(); }

  std::string_view Text(size_t column) override { return cells_[column]; }
  std::string_view Key(size_t column) override { return numbers_.Key(cells_[column]); }
  Cell Read(size_t column) override { return numbers_.Read(cells_[column]); }
  std::string WhereIsRow() const override;

  // As that of JsonSplitter.
  const std::string& unfinished() const { return splitter_.unfinished(); }

  using Fields = std::vector<std::pair<std::string, std::string>>;

 private:
  // Many phones share the other values, so those are kept once.
  struct Row {
    std::shared_ptr<const Fields> report;
    std::shared_ptr<const Fields> cell;
    Fields phone;
    size_t line;
  };

  void ReadAhead();
  bool ReadReport();
  void AddRows(const std::string& text);

  std::shared_ptr<TableLines> lines_;
  std::string_view rest_;  // Of the last line.
  JsonSplitter splitter_;
  bool has_metrics_ = false;
  std::deque<Row> rows_;
  std::exception_ptr failure_;  // It comes after those rows.
  TextMap<size_t> columns_;
  std::vector<std::string> cells_;
  size_t row_line_ = 0;
  CellReader numbers_{DecimalMark::kPoint};
};

bool IsSrsranField(std::string_view name);

}  // namespace neuropulse
