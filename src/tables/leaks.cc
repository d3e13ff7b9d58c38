#include "tables/leaks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "tables/labels.h"
#include "tables/layouts.h"

namespace neuropulse {
namespace {

constexpr size_t kFewestRows = 50;

bool SplitsBenignFromAttacks(const std::deque<float>& values, const Dataset& data) {
  const size_t most_values = std::min(kMaxClasses, values.size() / 10);
  std::map<float, bool> is_benign;
  for (size_t row = 0; row < values.size(); ++row) {
    const bool benign = data.labels[row] == kBenign;
    const float value = std::isnan(values[row]) ? -INFINITY : values[row];
    if (is_benign.try_emplace(value, benign).first->second != benign) return false;
    if (is_benign.size() > most_values) return false;
  }
  return true;
}

}  // namespace

Leak FindLeak(const Feature& feature, const std::deque<float>& values, const Dataset& data) {
  if (values.size() < kFewestRows || !SplitsBenignFromAttacks(values, data)) return Leak::kNone;
  const std::string key = ColumnKey(feature.name);
  const bool by_name = std::ranges::any_of(
      std::array{"attack", "label", "class", "anomal", "malicious", "benign", "target"},
      [&](const char* word) { return key.find(word) != std::string::npos; });
  const bool by_value = std::ranges::any_of(feature.categories, [&](const std::string& category) {
    return IsBenignWord(category) || category == LabelKey(data.schema.classes[kBenign]);
  });
  return by_name || by_value ? Leak::kCertain : Leak::kSuspected;
}

}  // namespace neuropulse
