#include "tables/table_reader.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "tables/arff.h"

namespace neuropulse {
namespace {

DecimalMark ChooseMark(Decimal asked, DecimalMark found) {
  if (asked == Decimal::kAuto) return found;
  return asked == Decimal::kPoint ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace

TableReader::TableReader(std::shared_ptr<TableLines> lines, Decimal decimal)
    : lines_(std::move(lines)), row_(ReadHeader()), cells_(ChooseMark(decimal, header().decimal)) {}

RowSplitter TableReader::ReadHeader() {
  const std::string& file = lines_->name();
  const std::span<const std::string> first = lines_->first();
  Describe(file, IsArff(first) ? ReadArffHeader(first, file) : FindHeader(first, file));
  std::string_view line;
  for (size_t i = 0; i < header().lines; ++i) lines_->Next(line);
  return {header().separator, header().quote};
}

bool TableReader::NextRow() {
  const bool arff = header().quote == '\'';
  std::string_view line;
  do {
    if (!lines_->Next(line)) return false;
  } while (arff && Trim(line).starts_with('%'));
  row_line_ = lines_->number();
  // Files that were joined with cat keep their byte order marks.
  if (line.starts_with("\uFEFF")) line.remove_prefix(3);
  if (!row_.Feed(line)) FinishQuotedCell(line);
  return true;
}

void TableReader::FinishQuotedCell(std::string_view line) {
  const auto could_be_a_row = [&] {
    return static_cast<size_t>(std::ranges::count(line, header().separator)) + 1 >= width();
  };
  const bool first_is_whole = could_be_a_row();
  size_t bytes = 0;
  do {
    bytes += line.size() + 1;
    if (bytes > kMaxLineBytes || !lines_->Next(line)) {
      row_.Reset();
      Fail("{}:{}: a quote is not closed before the end of the file, or within 1 MiB", name(),
           row_line_);
    }
    // A stray quote would swallow every row up to the next one.
    if (first_is_whole && could_be_a_row()) {
      Fail("{}:{}: a quote is not closed, and line {} looks like a row of its own", name(),
           row_line_, lines_->number());
    }
  } while (!row_.Feed(line));
}

bool TableReader::RepeatsHeader() const {
  if (row_.size() < width()) return false;
  for (size_t column = 0; column < width(); ++column) {
    const std::string& name = header().columns[column].name;
    if (row_[column] != name &&
        !(name.ends_with(".1") && name == fmt::format("{}.1", row_[column]))) {
      return false;
    }
  }
  return true;
}

void TableReader::CheckRow() const {
  if (!header().total_is_a_value && IsTotal(row_[0])) {
    Fail("{}:{}: this is a row of totals, not a record; remove it", name(), row_line_);
  }
  size_t cells = row_.size();
  while (cells > width() && row_[cells - 1].empty()) --cells;
  if (cells != width()) {
    Fail("{}:{}: the row has {} cell{}, but the table has {} columns", name(), row_line_, cells,
         cells == 1 ? "" : "s", width());
  }
}

bool TableReader::Next() {
  do {
    if (!NextRow()) return false;
  } while (row_.blank() || RepeatsHeader());
  CheckRow();
  return true;
}

std::string_view TableReader::Key(size_t column) {
  return row_[column] == "?" ? "" : cells_.Key(row_[column]);
}

Cell TableReader::Read(size_t column) {
  const Cell cell = cells_.Read(row_[column]);
  if (cell.kind == Cell::kAmbiguous) {
    Fail("{}: {} may be a fraction or thousands; pass --decimal point or --decimal comma",
         Where(column), Quoted(row_[column]));
  }
  return cell;
}

std::string TableReader::WhereIsRow() const { return fmt::format("{}:{}", name(), row_line_); }

}  // namespace neuropulse
