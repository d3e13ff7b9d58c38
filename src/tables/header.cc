#include "tables/header.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

#include "base/fail.h"
#include "tables/layouts.h"
#include "tables/row_splitter.h"

namespace neuropulse {
namespace {

constexpr size_t kMaxRowsAboveHeader = 50;

struct Row {
  std::vector<std::string> cells;
  size_t first_line = 0;  // From 0.
  size_t end_line = 0;
};

// The first lines, split at one separator.
struct Sample {
  char separator = ',';
  std::vector<Row> rows;
  size_t width = 1;     // Of the rows that hold most of the cells.
  size_t agreeing = 0;  // Rows of that width.
};

Sample Split(std::span<const std::string> lines, char separator) {
  Sample sample{.separator = separator, .rows = {}};
  RowSplitter splitter(separator, '"');
  std::map<size_t, size_t> widths;
  for (size_t line = 0, first = 0; line < lines.size(); ++line) {
    if (!splitter.Feed(lines[line])) continue;
    if (!splitter.blank()) {
      Row& row = sample.rows.emplace_back(Row{{}, first, line + 1});
      for (size_t i = 0; i < splitter.size(); ++i) row.cells.emplace_back(splitter[i]);
      if (splitter.size() > 1) ++widths[splitter.size()];
    }
    first = line + 1;
  }
  for (const auto& [width, count] : widths) {
    if (width * count < sample.width * sample.agreeing) continue;
    sample.width = width;
    sample.agreeing = count;
  }
  return sample;
}

// The true separator gives the most rows of one width. A decimal comma misses the header's.
Sample SplitBest(std::span<const std::string> lines) {
  Sample best = Split(lines, '\t');
  for (const char separator : {';', ',', '|'}) {
    Sample other = Split(lines, separator);
    if (std::tie(other.agreeing, other.width) > std::tie(best.agreeing, best.width)) {
      best = std::move(other);
    }
  }
  return best;
}

Cell Classify(const std::string& text) { return CellReader(DecimalMark::kPoint).Read(text); }
bool IsNumber(const std::string& text) { return Classify(text).kind == Cell::kNumber; }

// Filled cells, then distinct ones: a header beats a title, a row of groups and a row of units.
std::pair<size_t, size_t> Fullness(const Row& row) {
  std::multiset<std::string_view> cells(row.cells.begin(), row.cells.end());
  const bool one_gap_at_an_end =
      cells.count("") == 1 && (row.cells.front().empty() || row.cells.back().empty());
  if (!one_gap_at_an_end || cells.size() < 4) cells.erase("");  // An index column has no name.
  return {cells.size(), std::set(cells.begin(), cells.end()).size()};
}

size_t UsedColumns(const Sample& sample) {
  std::vector<bool> used(sample.width);
  for (const Row& row : sample.rows) {
    if (row.cells.size() != sample.width) continue;
    for (size_t i = 0; i < sample.width; ++i) used[i] = used[i] || !row.cells[i].empty();
  }
  return std::ranges::count(used, true);
}

// The fullest row of words above the data, or else the first row of data. A row with numbers and
// gaps may be a note such as "Rows, 500", so the search goes on until either kind of row is full.
size_t FirstRow(const Sample& sample) {
  const size_t used = UsedColumns(sample);
  const auto fullness = [&](size_t row) { return Fullness(sample.rows[row]); };
  std::optional<size_t> words;
  std::optional<size_t> data;
  for (size_t i = 0; i < std::min(sample.rows.size(), kMaxRowsAboveHeader + 1); ++i) {
    const std::vector<std::string>& cells = sample.rows[i].cells;
    if (2 * fullness(i).first <= used || cells.size() < used) continue;
    if (std::ranges::none_of(cells, IsNumber)) {
      if (data && fullness(i).first < used) continue;
      if (!words || fullness(i) > fullness(*words)) words = i;
    } else {
      data = data.value_or(i);
      if (fullness(i).first >= used || (words && fullness(*words).first >= used)) break;
    }
  }
  return words.value_or(data.value_or(0));
}

// Without a header, a damaged first row must not pass for a title.
size_t FirstLineOfData(const Sample& sample, size_t index) {
  while (index > 0 && std::ranges::count_if(sample.rows[index - 1].cells, IsNumber) > 2) --index;
  return sample.rows[index].first_line;
}

bool HasWordAboveNumber(const Sample& sample, size_t index) {
  if (index + 1 >= sample.rows.size()) return false;
  const std::vector<std::string>& cells = sample.rows[index].cells;
  const std::vector<std::string>& below = sample.rows[index + 1].cells;
  for (size_t i = 0; i < std::min(cells.size(), below.size()); ++i) {
    if (Classify(cells[i]).kind == Cell::kText && IsNumber(below[i])) return true;
  }
  return false;
}

// A header may have numbers for names, as pandas writes 0, 1, 2.
bool LooksLikeData(const Sample& sample, size_t index) {
  std::vector<double> numbers;
  for (const std::string& cell : sample.rows[index].cells) {
    if (IsNumber(cell)) numbers.push_back(Classify(cell).value);
  }
  const auto gap = [](double a, double b) { return b != a + 1; };
  return !numbers.empty() && !HasWordAboveNumber(sample, index) &&
         (numbers.size() < 2 || std::ranges::adjacent_find(numbers, gap) != numbers.end());
}

// No numbers, and a word in a column that has no other.
bool LooksLikeUnits(std::span<const Row> rows) {
  if (rows.size() < 4 || std::ranges::any_of(rows[0].cells, IsNumber)) return false;
  for (size_t i = 0; i < rows[0].cells.size(); ++i) {
    const auto numeric = [&](const Row& row) {
      return i < row.cells.size() && IsNumber(row.cells[i]);
    };
    if (Classify(rows[0].cells[i]).kind == Cell::kText &&
        std::ranges::all_of(rows.subspan(1), numeric)) {
      return true;
    }
  }
  return false;
}

DecimalMark FindDecimalMark(std::span<const Row> rows, char separator) {
  std::set<char> proven;
  bool has_doubtful_point = false;
  for (const Row& row : rows) {
    for (const std::string& cell : row.cells) {
      if (const std::optional<char> mark = ProvenDecimalMark(cell)) proven.insert(*mark);
      has_doubtful_point |= cell.find('.') != std::string::npos &&
                            CellReader(DecimalMark::kUnknown).Read(cell).kind == Cell::kAmbiguous;
    }
  }
  // A list such as "22,80" must not turn another column's 8.048 into thousands.
  if (proven == std::set{','} && has_doubtful_point && separator != ';')
    return DecimalMark::kUnknown;
  if (proven.size() == 1) return proven.contains('.') ? DecimalMark::kPoint : DecimalMark::kComma;
  // Spreadsheets choose semicolons where the comma is the decimal mark.
  return separator == ';' ? DecimalMark::kUnknown : DecimalMark::kPointAssumed;
}

// R's write.table gives its column of row names no cell in the header.
void NameRowNames(Sample& sample) {
  if (sample.rows.size() < 2 || sample.width < 3) return;
  std::vector<std::string>& first = sample.rows[0].cells;
  const std::vector<std::string>& second = sample.rows[1].cells;
  const auto ends_filled = [](const Row& row) { return !row.cells.back().empty(); };
  if (first.size() + 1 == sample.width && second.size() == sample.width && second[0] == "1" &&
      std::ranges::none_of(first, IsNumber) && std::ranges::all_of(sample.rows, ends_filled)) {
    first.insert(first.begin(), "");
  }
}

bool IsBinary(std::span<const std::string> lines) {
  size_t bytes = 0;
  size_t controls = 0;
  for (const std::string& line : lines.first(std::min<size_t>(lines.size(), 4))) {
    bytes += line.size();
    controls += std::ranges::count_if(line, [](unsigned char c) { return c < '\t'; });
  }
  return controls > 2 && controls * 50 > bytes;
}

}  // namespace

bool IsTotal(std::string_view cell) {
  const auto is = [&](std::string_view word) {
    return std::ranges::equal(cell, word, {}, [](unsigned char c) { return std::tolower(c); });
  };
  return is("total") || is("totals") || is("grand total");
}

Header FindHeader(std::span<const std::string> lines, const std::string& file) {
  if (IsBinary(lines)) {
    Fail(
        "{}: this is binary data, not a table; unpack a zip or tar archive, or save a workbook as "
        "CSV",
        file);
  }
  Sample sample = SplitBest(lines);
  NameRowNames(sample);
  if (sample.rows.empty()) Fail("{}: the file is empty, or a quote is never closed", file);
  const size_t index = FirstRow(sample);
  // pandas numbers the columns of a data set that it read without a header.
  if (index + 1 < sample.rows.size() && std::ranges::all_of(sample.rows[index].cells, IsNumber) &&
      !ImpliedColumns(sample.rows[index + 1].cells).empty()) {
    sample.rows.erase(sample.rows.begin() + static_cast<std::ptrdiff_t>(index));
  }
  const Row& row = sample.rows[index];
  const std::span<const Row> below = std::span(sample.rows).subspan(index + 1);
  std::vector<std::string> names = ImpliedColumns(row.cells);
  const bool implied = !names.empty();
  if (!implied && LooksLikeData(sample, index)) {
    Fail("{}:{}: the table begins with data; add a row of column names above it", file,
         row.first_line + 1);
  }
  if (LooksLikeUnits(below)) {
    Fail("{}:{}: the row has words above numbers, as a row of units has; remove it", file,
         below[0].first_line + 1);
  }
  if (!implied) names = row.cells;
  while (names.back().empty()) names.pop_back();
  Header header{.columns = {},
                .separator = sample.separator,
                .decimal = FindDecimalMark(std::span(sample.rows).subspan(index), sample.separator),
                .lines = implied ? FirstLineOfData(sample, index) : row.end_line,
                .implied = implied,
                .total_is_a_value = std::ranges::count_if(below, [](const Row& other) {
                                      return IsTotal(other.cells[0]);
                                    }) > 1};
  for (std::string& name : names) header.columns.push_back({std::move(name)});
  return header;
}

}  // namespace neuropulse
