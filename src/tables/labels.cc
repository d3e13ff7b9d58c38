#include "tables/labels.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/records.h"

namespace neuropulse {
namespace {

constexpr std::array<std::string_view, 2> kBenignWords = {"normal", "benign"};
constexpr std::array<std::string_view, 7> kNoLabel = {"", "?", "na", "n/a", "#n/a", "nan", "null"};
constexpr size_t kMaxLabelBytes = 256;

void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
    text.replace(at, from.size(), to);
  }
}

std::string Tidy(std::string_view label) {
  std::string text(label);
  // CIC-IDS2017 has a Windows-1252 dash in some labels, which many copies turned into U+FFFD.
  for (const char* dash : {" \uFFFD ", " \u2013 ", " \u2014 "}) ReplaceAll(text, dash, " - ");
  for (const char* space : {"\u00A0", "\t", "\n", "  "}) ReplaceAll(text, space, " ");
  if (text.ends_with('.')) text.pop_back();
  return std::string(Trim(text));
}

}  // namespace

std::string LabelKey(std::string_view label) {
  return std::string(CellReader(DecimalMark::kPoint).Key(Tidy(label)));
}

bool IsBenignWord(std::string_view key) { return std::ranges::count(kBenignWords, key) > 0; }

bool IsNoClass(std::string_view key) {
  return std::ranges::count(kNoLabel, key) > 0 || key == "unknown";
}

std::optional<size_t> UsualLabelColumn(const Table& table, const std::string& usual) {
  if (table.given_labels()) return table.given_labels();
  std::vector<std::string_view> names = table.layout().labels;
  if (!usual.empty()) names.insert(names.begin(), usual);
  for (const std::string_view name : names) {
    if (const std::optional<size_t> column = table.Find(name)) return column;
  }
  return std::nullopt;
}

size_t FindLabelColumn(const Table& table, const std::string& asked, const std::string& usual) {
  if (!asked.empty()) return table.FindAll({asked}, "--label")[0];
  if (const std::optional<size_t> column = UsualLabelColumn(table, usual)) return *column;
  Fail("{}: there is no label column {}, so name one with --label; {}", table.name(),
       Quoted(usual.empty() ? table.layout().labels[0] : usual), table.ColumnList());
}

Labels::Labels(std::span<const std::string> known, const std::string& benign)
    : classes_(std::max<size_t>(known.size(), 1)) {
  for (size_t id = 0; id < known.size(); ++id) {
    classes_[id].known_name = known[id];
    ids_.emplace(LabelKey(known[id]), id);
  }
  if (!benign.empty()) {
    ids_[LabelKey(benign)] = kBenign;
    return;
  }
  for (const std::string_view name : kBenignWords) ids_.emplace(name, kBenign);
  if (known.empty() || IsBenignWord(LabelKey(known[kBenign]))) ids_.emplace("0", kBenign);
}

void Labels::Start(const Table& table, size_t column, bool optional) {
  column_ = column;
  blank_is_normal_ = table.layout().name == "UNSW-NB15" && table.Find("attack_cat") == column;
  attack_flag_ = blank_is_normal_ ? table.Find("label") : std::nullopt;
  optional_ = optional;
  cells_.clear();
}

bool Labels::IsKnown(std::string_view name) const {
  const auto found = ids_.find(LabelKey(name));
  return found != ids_.end() && !classes_[found->second].known_name.empty();
}

Labels::Seen Labels::Identify(Table& table) {
  const std::string_view cell = table.Text(column_);
  if (cell.size() > kMaxLabelBytes) {
    Fail("{}: a label is limited to {} bytes", table.Where(column_), kMaxLabelBytes);
  }
  std::string name = Tidy(cell);
  if (name.empty() && blank_is_normal_) name = "Normal";
  if (std::ranges::count(kNoLabel, Folded(name)) > 0 && !ids_.contains(LabelKey(name))) {
    if (optional_) return {kBenign, &classes_[kBenign].spellings[name]};
    Fail("{}: the row has no label", table.Where(column_));
  }
  if (table.layout().name == "UNSW-NB15" && !table.given_labels() && LabelKey(name) == "backdoors")
    name.pop_back();
  // A type that was taught as a class of its own stays one.
  if (table.layout().name == "NSL-KDD" && table.header().implied && !IsKnown(name))
    name = NslFamily(LabelKey(name));

  return Enter(name, table.Where(column_), "; is this the label column?");
}

Labels::Seen Labels::Enter(const std::string& name, const std::string& where,
                           std::string_view hint) {
  const auto [entry, is_new] = ids_.emplace(LabelKey(name), classes_.size());
  if (is_new) classes_.emplace_back();
  if (classes_.size() > kMaxClasses) {
    Fail("{}: over the limit of {} classes{}", where, kMaxClasses, hint);
  }
  return {entry->second, &classes_[entry->second].spellings[name]};
}

uint16_t Labels::Named(const std::string& text, const std::string& where) {
  const std::string name = Tidy(text);
  if (name.size() > kMaxLabelBytes || !IsUtf8(name) ||
      (IsNoClass(Folded(name)) && !ids_.contains(LabelKey(name)))) {
    Fail("{}: {} cannot be the name of a class", where, Quoted(text));
  }
  return Enter(name, where).id;
}

uint16_t Labels::Read(Table& table) {
  if (attack_flag_ && table.Text(column_).empty() && table.Key(*attack_flag_) != "0") {
    Fail("{}: the row has no label, and is not marked as normal", table.Where(column_));
  }
  auto seen = cells_.find(table.Text(column_));
  if (seen == cells_.end()) seen = cells_.emplace(table.Text(column_), Identify(table)).first;
  ++*seen->second.count;
  return seen->second.id;
}

std::vector<std::string> Labels::Names() const {
  std::vector<std::string> names;
  for (const Class& entry : classes_) {
    const auto common = std::ranges::max_element(entry.spellings, {}, [](const auto& spelling) {
      return std::tie(spelling.second, spelling.first);
    });
    const bool by_spelling = entry.known_name.empty() && common != entry.spellings.end();
    names.push_back(by_spelling ? common->first : entry.known_name);
  }
  return names;
}

}  // namespace neuropulse
