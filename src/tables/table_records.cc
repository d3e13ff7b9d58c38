#include "tables/table_records.h"

#include "base/fail.h"

namespace neuropulse {

TableRecords::TableRecords(const Input& input, const Schema& schema, Labelling labelling,
                           const ProgressCallback& progress)
    : schema_(schema),
      labelling_(labelling),
      unseen_(schema.features.size()),
      unknown_cells_(schema.features.size()),
      labels_(schema.classes, input.benign),
      tables_(input, progress,
              [this, label = input.label](const Table& table) { Start(table, label); }) {
  if (schema.input != kTableInput)
    Fail("this is for models of tables, and the model scores {}", schema.input);
  IndexCategories();
}

TableRecords::TableRecords(std::shared_ptr<Table> table, const Schema& schema)
    : schema_(schema),
      labelling_(kUnlabelled),
      unseen_(schema.features.size()),
      unknown_cells_(schema.features.size()),
      expects_new_(true),
      labels_(schema.classes, ""),
      tables_(std::move(table), [this](const Table& first) { Start(first, ""); }) {
  IndexCategories();
}

void TableRecords::IndexCategories() {
  for (const Feature& feature : schema_.features) {
    TextMap<float>& index = categories_.emplace_back();
    for (size_t i = 0; i < feature.categories.size(); ++i) index.emplace(feature.categories[i], i);
  }
}

void TableRecords::Start(const Table& table, const std::string& label) {
  std::vector<std::string> names;
  for (const Feature& feature : schema_.features) names.push_back(feature.name);
  columns_ = table.FindAll(names, "the model");
  to_parse_.clear();
  for (size_t feature = 0; feature < columns_.size(); ++feature) {
    const std::optional<Table::Numbers> numbers = table.NumbersOf(columns_[feature]);
    if (numbers && !schema_.features[feature].categorical) {
      in_memory_.emplace_back(feature, *numbers);
    } else {
      to_parse_.push_back(feature);
    }
  }
  if (labelling_ == kUnlabelled) return;
  const bool has_labels = !label.empty() || UsualLabelColumn(table, schema_.label);
  if (labelling_ == kLesson && !has_labels) {
    Fail(
        "{}: there is no label column {}; give the class of all rows with --as, or name the column "
        "with --label",
        table.name(), Quoted(schema_.label));
  }
  labelled_ = has_labels || labelling_ != kBenignUnlessLabelled;
  if (!labelled_) return;
  const size_t column = FindLabelColumn(table, label, schema_.label);
  if (label.empty() && !table.given_labels() && !table.Find(schema_.label)) {
    tables_.Warn(fmt::format("{}: there is no column {}, so the labels come from {}", table.name(),
                             Quoted(schema_.label), Quoted(table.header().columns[column].name)));
  }
  labels_.Start(table, column, labelling_ == kBenignUnlessLabelled);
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

float TableRecords::AddUnseen(size_t feature, std::string_view key) {
  constexpr size_t kMostKept = 1024;
  constexpr size_t kLongestKept = 1024;
  if (unseen_[feature].size() == kMostKept || key.size() > kLongestKept) return kOtherCategory;
  const std::scoped_lock lock(unseen_mutex_);
  unseen_[feature].emplace_back(key);
  const float value = kOtherCategory - static_cast<float>(unseen_[feature].size());
  categories_[feature].emplace(key, value);
  return value;
}

std::string TableRecords::UnseenCategory(size_t feature, float value) const {
  const std::scoped_lock lock(unseen_mutex_);
  return value < kOtherCategory ? unseen_[feature][static_cast<size_t>(kOtherCategory - value) - 1]
                                : "";
}

float TableRecords::Value(Table& table, size_t feature) {
  const size_t column = columns_[feature];
  if (schema_.features[feature].categorical) {
    const std::string_view key = table.Key(column);
    if (key.empty()) return kMissing;
    const auto found = categories_[feature].find(key);
    const float value =
        found != categories_[feature].end() ? found->second : AddUnseen(feature, key);
    unknown_cells_[feature] += value < 0 ? 1 : 0;
    return value;
  }
  const Cell cell = table.Read(column);
  if (cell.kind == Cell::kText) {
    Fail("{}: {} is not a number", table.Where(column), Quoted(table.Text(column)));
  }
  return cell.kind == Cell::kNumber ? static_cast<float>(cell.value) : kMissing;
}

bool TableRecords::Next(std::span<float> record, uint16_t& label) {
  Table* table = tables_.Next();
  if (table == nullptr) {
    if (!expects_new_) WarnOfUnknownCategories();
    return false;
  }
  const auto row = static_cast<std::ptrdiff_t>(rows_++);  // A frame is the only table of its input.
  for (const auto& [feature, numbers] : in_memory_) {
    // The CPU's own prefetching cannot follow this many columns.
    constexpr std::ptrdiff_t kRowsAhead = 48;
    if (row + kRowsAhead < numbers.rows)
      __builtin_prefetch(&numbers.first[(row + kRowsAhead) * numbers.stride]);
    record[feature] = numbers.first[row * numbers.stride];
  }
  for (const size_t feature : to_parse_) record[feature] = Value(*table, feature);
  label = labelled_ ? labels_.Read(*table) : kBenign;
  return true;
}

}  // namespace neuropulse
