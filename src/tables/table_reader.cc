#include "tables/table_reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/records.h"
#include "io/text.h"
#include "tables/arff.h"

namespace neuropulse {
namespace {

constexpr size_t kSampleLines = 500;

// An ARFF header takes a line for each column, so it may run past the usual sample.
std::vector<std::string> ReadFirstLines(LineReader& reader) {
  std::vector<std::string> lines;
  size_t bytes = 0;
  size_t counted = 0;
  for (std::string_view line;
       counted < kSampleLines && bytes < 2 * kMaxLineBytes && reader.Next(line);) {
    lines.emplace_back(line);
    bytes += line.size() + sizeof(std::string);
    counted += line.empty() || line[0] == '@' || line[0] == '%' ? 0 : 1;
  }
  return lines;
}

Header ReadHeader(const std::vector<std::string>& lines, const std::string& file) {
  Header header = IsArff(lines) ? ReadArffHeader(lines, file) : FindHeader(lines, file);
  if (header.columns.size() > kMaxFeatures) {
    Fail("{}: {} columns are over the limit of {}", file, header.columns.size(), kMaxFeatures);
  }
  // CIC-IDS2017 has this column twice. Copies that went through pandas call the second one so.
  size_t seen = 0;
  for (Column& column : header.columns) {
    if (ColumnKey(column.name) == "fwdheaderlength" && ++seen == 2) column.name += ".1";
  }
  return header;
}

std::vector<std::string> KeysOf(const Header& header) {
  std::vector<std::string> keys;
  keys.reserve(header.columns.size());
  for (const Column& column : header.columns) keys.push_back(ColumnKey(column.name));
  return keys;
}

DecimalMark ChooseMark(Decimal asked, DecimalMark found) {
  if (asked == Decimal::kAuto) return found;
  return asked == Decimal::kPoint ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace

TableReader::TableReader(const std::string& path, Decimal decimal)
    : lines_(path),
      first_lines_(ReadFirstLines(lines_)),
      header_(ReadHeader(first_lines_, name())),
      keys_(KeysOf(header_)),
      layout_(&FindLayout(keys_)),
      row_(header_.separator, header_.quote),
      cells_(ChooseMark(decimal, header_.decimal)),
      lines_read_(header_.lines) {}

std::optional<size_t> TableReader::Find(std::string_view name) const {
  const std::string key = ColumnKey(name);
  std::vector<size_t> fits;
  for (size_t column = 0; column < keys_.size(); ++column) {
    if (keys_[column] == key) fits.push_back(column);
  }
  if (fits.empty()) return std::nullopt;
  if (fits.size() == 1) return fits[0];
  const auto exact = [&](size_t column) { return header_.columns[column].name == name; };
  if (std::ranges::count_if(fits, exact) == 1) return *std::ranges::find_if(fits, exact);
  Fail("{}:{}: columns {} and {} are both called {}; rename one", this->name(), header_.lines,
       fits[0] + 1, fits[1] + 1, Quoted(name));
}

std::vector<size_t> TableReader::FindAll(const std::vector<std::string>& names,
                                         std::string_view wanted_by) const {
  std::vector<size_t> columns;
  std::vector<std::string> absent;
  for (const std::string& wanted : names) {
    if (const std::optional<size_t> column = Find(wanted)) {
      columns.push_back(*column);
    } else {
      absent.push_back(wanted);
    }
  }
  if (!absent.empty()) {
    Fail("{}: {} needs the missing column{} {}; {}", name(), wanted_by,
         absent.size() > 1 ? "s" : "", ShortList(absent), ColumnList());
  }
  return columns;
}

std::string TableReader::ColumnList() const {
  std::vector<std::string> names;
  for (const Column& column : header_.columns) names.push_back(column.name);
  if (names.size() == 1) {
    return fmt::format("line {} has no comma, semicolon, tab or | between names", header_.lines);
  }
  return header_.implied
             ? fmt::format("the file has the {} columns of {}", names.size(), layout_->name)
             : fmt::format("the header on line {} has {}", header_.lines, ShortList(names));
}

bool TableReader::NextLine(std::string_view& line) {
  if (lines_read_ < first_lines_.size()) {
    line = first_lines_[lines_read_];
  } else if (!lines_.Next(line)) {
    return false;
  }
  ++lines_read_;
  return true;
}

bool TableReader::NextRow() {
  const bool arff = header_.quote == '\'';
  std::string_view line;
  do {
    if (!NextLine(line)) return false;
  } while (arff && Trim(line).starts_with('%'));
  row_line_ = lines_read_;
  // Files that were joined with cat keep their byte order marks.
  if (line.starts_with("\uFEFF")) line.remove_prefix(3);
  if (!row_.Feed(line)) FinishQuotedCell(line);
  return true;
}

void TableReader::FinishQuotedCell(std::string_view line) {
  const auto could_be_a_row = [&] {
    return static_cast<size_t>(std::ranges::count(line, header_.separator)) + 1 >= keys_.size();
  };
  const bool first_is_whole = could_be_a_row();
  size_t bytes = 0;
  do {
    bytes += line.size() + 1;
    if (bytes > kMaxLineBytes || !NextLine(line)) {
      Fail("{}:{}: a quote is not closed before the end of the file, or within 1 MiB", name(),
           row_line_);
    }
    // A stray quote would swallow every row up to the next one.
    if (first_is_whole && could_be_a_row()) {
      Fail("{}:{}: a quote is not closed, and line {} looks like a row of its own", name(),
           row_line_, lines_read_);
    }
  } while (!row_.Feed(line));
}

bool TableReader::RepeatsHeader() const {
  if (row_.size() < keys_.size()) return false;
  for (size_t column = 0; column < keys_.size(); ++column) {
    const std::string& name = header_.columns[column].name;
    if (row_[column] != name &&
        !(name.ends_with(".1") && name == fmt::format("{}.1", row_[column]))) {
      return false;
    }
  }
  return true;
}

void TableReader::CheckRow() const {
  if (!header_.total_is_a_value && IsTotal(row_[0])) {
    Fail("{}:{}: this is a row of totals, not a record; remove it", name(), row_line_);
  }
  size_t cells = row_.size();
  while (cells > keys_.size() && row_[cells - 1].empty()) --cells;
  if (cells != keys_.size()) {
    Fail("{}:{}: the row has {} cell{}, but the table has {} columns", name(), row_line_, cells,
         cells == 1 ? "" : "s", keys_.size());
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

std::string TableReader::Where(size_t column) const {
  return fmt::format("{}:{}: column {}", name(), row_line_, Quoted(header_.columns[column].name));
}

}  // namespace neuropulse
