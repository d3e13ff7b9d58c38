#include <algorithm>
#include <cmath>
#include <utility>

#include "neuropulse/input.h"
#include "tables/identifiers.h"
#include "tables/labels.h"
#include "tables/table_sequence.h"

namespace neuropulse {
namespace {

// Gathers a column before it is known whether it holds numbers or words.
class ColumnStore {
 public:
  explicit ColumnStore(const Column& column)
      : column_{.name = column.name, .nominal = column.nominal}, has_words_(column.nominal) {}

  void Add(Table& table, size_t position) {
    const Cell cell = table.Read(position);
    has_words_ |= cell.kind == Cell::kText;
    const bool is_word = cell.kind != Cell::kNumber && !table.Key(position).empty();
    is_word_.push_back(is_word);
    column_.cells.push_back(is_word                      ? IndexOf(table.Text(position))
                            : cell.kind == Cell::kNumber ? cell.value
                                                         : NAN);
  }

  // Among numbers, a word such as "-" is a missing value. Among words, a number is a word.
  StoredTable::Column Finish() {
    for (size_t row = 0; row < is_word_.size(); ++row) {
      double& cell = column_.cells[row];
      if (is_word_[row] == has_words_ || std::isnan(cell)) continue;
      cell = has_words_ ? IndexOf(NumberKey(cell)) : NAN;
    }
    if (!has_words_) column_.words.clear();
    return std::move(column_);
  }

 private:
  double IndexOf(std::string_view word) {
    if (const auto found = indices_.find(word); found != indices_.end()) return found->second;
    column_.words.emplace_back(word);
    return indices_.emplace(word, indices_.size()).first->second;
  }

  StoredTable::Column column_;
  bool has_words_;
  std::vector<bool> is_word_;
  TextMap<uint32_t> indices_;
};

}  // namespace

StoredTable ReadTable(const Input& input, const std::vector<std::string>& keep,
                      const ProgressCallback& progress) {
  constexpr std::string_view kReader = "reading several files";
  StoredTable stored;
  Labels labels({}, input.benign);
  std::vector<ColumnStore> stores;
  std::vector<std::string> names;
  std::vector<size_t> positions;
  const auto plan = [&](const Table& table) {
    const std::optional<size_t> label =
        input.label.empty() ? UsualLabelColumn(table, "") : FindLabelColumn(table, input.label);
    const std::vector<size_t> kept = table.FindAll(keep, "keep");
    for (size_t i = 0; i < table.header().columns.size(); ++i) {
      const Column& column = table.header().columns[i];
      if (i == label) {
        stored.labels = {column.name};
      } else if (IdentifierByName(column.name, table.layout()).empty() ||
                 std::ranges::count(kept, i) > 0) {
        stores.emplace_back(column);
        names.push_back(column.name);
      }
    }
  };
  bool first = true;
  TableSequence tables(input, progress, [&](const Table& table) {
    if (std::exchange(first, false)) plan(table);
    positions = table.FindAll(names, kReader);
    if (stored.labels) labels.Start(table, table.FindAll({stored.labels->name}, kReader)[0]);
  });
  while (Table* table = tables.Next()) {
    for (size_t i = 0; i < stores.size(); ++i) stores[i].Add(*table, positions[i]);
    if (stored.labels) stored.labels->cells.push_back(labels.Read(*table));
  }
  for (ColumnStore& store : stores) stored.columns.push_back(store.Finish());
  if (stored.labels) stored.labels->words = labels.Names();
  return stored;
}

}  // namespace neuropulse
