#include "tables/column_builder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "base/fail.h"
#include "tables/identifiers.h"

namespace neuropulse {
namespace {

constexpr uint32_t kQuietNan = 0x7FC00000;
constexpr uint32_t kMaxWords = 1U << 15;  // Later words share the id after the last.
constexpr uint32_t kEmptyId = 0;

float WordCell(uint32_t id) { return std::bit_cast<float>(kQuietNan | id); }
uint32_t WordId(float cell) { return std::bit_cast<uint32_t>(cell) & ~kQuietNan; }

}  // namespace

float ColumnBuilder::Intern(std::string_view key) {
  if (key.empty()) return WordCell(kEmptyId);
  auto word = words_.find(key);
  if (word == words_.end()) {
    if (words_.size() == kMaxWords) return WordCell(kMaxWords + 1);
    word = words_.emplace(key, Word{.id = static_cast<uint32_t>(words_.size() + 1)}).first;
  }
  ++word->second.count;
  return WordCell(word->second.id);
}

// More than a column can have as categories are taken for measurements, and cost no memory.
void ColumnBuilder::KeepLongCode(double value) {
  if (distinct_codes_.size() > kMaxCategories) return long_codes_.clear();
  distinct_codes_.insert(value);
  long_codes_.emplace_back(cells_.size(), value);
}

void ColumnBuilder::Add(Table& table, size_t column) {
  if (type_ == kCategorical || type_ == kNominal) {
    cells_.push_back(Intern(table.Key(column)));
    return;
  }
  const Cell cell = table.Read(column);
  if (cell.kind == Cell::kNumber) {
    ++numbers_;
    if (IsLongCode(cell.value)) KeepLongCode(cell.value);
    cells_.push_back(static_cast<float>(cell.value));
    return;
  }
  if (cell.kind == Cell::kText && texts_++ == 0) {
    first_text_ = fmt::format("{}: {}", table.Where(column), Quoted(table.Text(column)));
  }
  cells_.push_back(Intern(table.Key(column)));
}

bool ColumnBuilder::IsCategorical() const {
  if (type_ != kInferred || texts_ == 0) return type_ == kCategorical || type_ == kNominal;
  if (texts_ > numbers_) return true;
  // Words mix with a few codes, or with 0 for "none". A stray word among numbers is a mistake.
  constexpr size_t kFewCodes = 16;
  std::set<float> codes;
  for (const float cell : cells_) {
    if (!std::isnan(cell) && codes.size() <= kFewCodes) codes.insert(cell);
  }
  return texts_ >= 3 &&
         (codes.size() == 1 || (codes.size() <= kFewCodes && texts_ * 20 > numbers_));
}

std::string_view ColumnBuilder::TextIdentifier() const {
  constexpr uint32_t kWordsTried = 200;
  std::string_view reason;
  size_t tried = 0;
  size_t matched = 0;
  for (const auto& [key, word] : words_) {
    if (word.id > kWordsTried || CellReader(DecimalMark::kPoint).Read(key).kind != Cell::kText) {
      continue;
    }
    ++tried;
    const std::string_view found = IdentifierByText(key);
    matched += found.empty() ? 0 : 1;
    reason = std::max(reason, found);
  }
  return 2 * matched > tried ? reason : "";
}

std::string ColumnBuilder::MakeCategories(Feature& feature) {
  for (const auto& [row, code] : long_codes_) cells_[row] = Intern(NumberKey(code));
  for (float& cell : cells_) {
    if (!std::isnan(cell)) cell = Intern(NumberKey(cell));
  }
  std::vector<std::pair<std::string_view, Word>> words(words_.begin(), words_.end());
  std::ranges::sort(words, [](const auto& a, const auto& b) {
    return std::tie(b.second.count, a.first) < std::tie(a.second.count, b.first);
  });
  words.resize(std::min(words.size(), kMaxCategories));
  size_t repeated = 0;  // Cells whose word is kept and is not the only one of its kind.
  for (const auto& [key, word] : words) repeated += word.count > 1 ? word.count : 0;
  const size_t filled =
      std::ranges::count_if(cells_, [](float cell) { return WordId(cell) != kEmptyId; });
  if (type_ != kCategorical && words.size() > 16 && 4 * repeated < filled) {
    return fmt::format("text that seldom repeats, such as {}", Quoted(words[0].first));
  }

  std::ranges::sort(words, {}, [](const auto& word) { return word.first; });
  std::vector<float> index(words_.size() + 2, kOtherCategory);
  index[kEmptyId] = kMissing;
  feature.categorical = true;
  for (const auto& [key, word] : words) {
    index[word.id] = static_cast<float>(feature.categories.size());
    feature.categories.emplace_back(key);
  }
  for (float& cell : cells_) cell = index[WordId(cell)];
  return "";
}

std::string ColumnBuilder::Finish(Feature& feature, std::deque<float>& values) {
  std::string reason;
  if (type_ == kInferred) {
    if (numbers_ + texts_ == 0) return "empty";
    if (texts_ == 0) reason = IdentifierByNumbers(cells_);
    if (texts_ * 10 > numbers_) reason = TextIdentifier();
  }
  if (type_ == kNominal) reason = TextIdentifier();
  if (!reason.empty()) return reason;
  if (IsCategorical()) {
    reason = MakeCategories(feature);
  } else if (texts_ > 0) {
    Fail(
        "{} is not a number, unlike {} other cells; correct it, or name the column in "
        "--categorical or --ignore",
        first_text_, numbers_);
  }
  values = std::move(cells_);
  return reason;
}

}  // namespace neuropulse
