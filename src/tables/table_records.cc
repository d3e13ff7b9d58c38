#include "tables/table_records.h"

#include "base/fail.h"

namespace neuropulse {

TableRecords::TableRecords(const Input& input, const Schema& schema, Labelling labelling,
                           const ProgressCallback& progress)
    : schema_(schema),
      labelled_(labelling == kLabelled),
      unknown_cells_(schema.features.size()),
      labels_(schema.classes, input.benign),
      tables_(input, progress,
              [this, label = input.label](const TableReader& table) { Start(table, label); }) {
  for (const Feature& feature : schema.features) {
    TextMap<float>& index = categories_.emplace_back();
    for (size_t i = 0; i < feature.categories.size(); ++i) index.emplace(feature.categories[i], i);
  }
}

void TableRecords::Start(const TableReader& table, const std::string& label) {
  std::vector<std::string> names;
  for (const Feature& feature : schema_.features) names.push_back(feature.name);
  columns_ = table.FindAll(names, "the model");
  if (!labelled_) return;
  const size_t column = FindLabelColumn(table, label, schema_.label);
  if (label.empty() && !table.Find(schema_.label)) {
    tables_.Warn(fmt::format("{}: there is no column {}, so the labels come from {}", table.name(),
                             Quoted(schema_.label), Quoted(table.header().columns[column].name)));
  }
  labels_.Start(table, column);
}

void TableRecords::WarnOfUnknownCategories() const {
  constexpr size_t kFewestRows = 20;
  for (size_t i = 0; i < unknown_cells_.size(); ++i) {
    if (rows_ < kFewestRows || 10 * unknown_cells_[i] < 9 * rows_) continue;
    tables_.Warn(fmt::format("{}: the model knows hardly any value of column {}; it knows {}",
                             name(), Quoted(schema_.features[i].name),
                             ShortList(schema_.features[i].categories)));
  }
}

float TableRecords::Value(TableReader& table, size_t feature) {
  const size_t column = columns_[feature];
  if (schema_.features[feature].categorical) {
    const std::string_view key = table.Key(column);
    if (key.empty()) return kMissing;
    const auto found = categories_[feature].find(key);
    if (found != categories_[feature].end()) return found->second;
    ++unknown_cells_[feature];
    return kOtherCategory;
  }
  const Cell cell = table.Read(column);
  if (cell.kind == Cell::kText) {
    Fail("{}: {} is not a number", table.Where(column), Quoted(table.Text(column)));
  }
  return cell.kind == Cell::kNumber ? static_cast<float>(cell.value) : kMissing;
}

bool TableRecords::Next(std::span<float> record, uint16_t& label) {
  TableReader* table = tables_.Next();
  if (table == nullptr) {
    WarnOfUnknownCategories();
    return false;
  }
  ++rows_;
  for (size_t feature = 0; feature < record.size(); ++feature) {
    record[feature] = Value(*table, feature);
  }
  if (labelled_) label = labels_.Read(*table);
  return true;
}

}  // namespace neuropulse
