#include "tables/table_records.h"

#include "base/fail.h"

namespace neuropulse {

TableRecords::TableRecords(const Input& input, const Schema& schema, Labelling labelling,
                           const ProgressCallback& progress)
    : schema_(schema),
      labelled_(labelling == kLabelled),
      labels_(schema.classes, input.benign),
      tables_(input, progress, [this, label = input.label](const TableReader& table) {
        std::vector<std::string> names;
        for (const Feature& feature : schema_.features) names.push_back(feature.name);
        columns_ = table.FindAll(names, "the model");
        if (labelled_) labels_.Start(FindLabelColumn(table, label, schema_.label));
      }) {
  for (const Feature& feature : schema.features) {
    TextMap<float>& index = categories_.emplace_back();
    for (size_t i = 0; i < feature.categories.size(); ++i) index.emplace(feature.categories[i], i);
  }
}

float TableRecords::Value(TableReader& table, size_t feature) {
  const size_t column = columns_[feature];
  if (schema_.features[feature].categorical) {
    const std::string_view key = table.Key(column);
    if (key.empty()) return kMissing;
    const auto found = categories_[feature].find(key);
    return found == categories_[feature].end() ? kOtherCategory : found->second;
  }
  const Cell cell = table.Read(column);
  if (cell.kind == Cell::kText) {
    Fail("{}: {} is not a number", table.Where(column), Quoted(table.Text(column)));
  }
  return cell.kind == Cell::kNumber ? static_cast<float>(cell.value) : kMissing;
}

bool TableRecords::Next(std::span<float> record, uint16_t& label) {
  TableReader* table = tables_.Next();
  if (table == nullptr) return false;
  for (size_t feature = 0; feature < record.size(); ++feature) {
    record[feature] = Value(*table, feature);
  }
  if (labelled_) label = labels_.Read(*table);
  return true;
}

}  // namespace neuropulse
