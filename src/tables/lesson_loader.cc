#include "tables/lesson_loader.h"

#include <algorithm>
#include <map>

#include "base/fail.h"

namespace neuropulse {
namespace {

// The values to adopt, the most common first. Many that occur once are noise, which would use up
// the feature's room for good.
std::vector<float> WorthAdopting(const std::deque<float>& column) {
  constexpr size_t kFewValues = 16;
  std::map<float, size_t, std::greater<>> counts;
  for (const float value : column) {
    if (value < kOtherCategory) ++counts[value];
  }
  std::vector<float> values;
  for (const auto& [value, count] : counts) {
    if (count > 1 || counts.size() <= kFewValues) values.push_back(value);
  }
  std::ranges::stable_sort(values, std::greater(), [&](float value) { return counts[value]; });
  return values;
}

}  // namespace

Dataset LoadRecords(TableRecords& source) {
  Dataset data{.schema = source.schema()};
  std::vector<float> record(data.schema.features.size());
  data.columns.resize(record.size());
  for (uint16_t label = 0; source.Next(record, label);) data.Append(record, label);
  if (data.labels.empty()) Fail("{}: there are no rows of data", source.name());
  data.schema.classes = source.Classes();
  return data;
}

std::vector<std::string> AdoptCategories(const RecordSource& source, Dataset& data) {
  std::vector<std::string> full;
  for (size_t i = 0; i < data.columns.size(); ++i) {
    if (!data.schema.features[i].categorical) continue;
    std::vector<std::string>& categories = data.schema.features[i].categories;
    for (const float value : WorthAdopting(data.columns[i])) {
      if (categories.size() == kMaxCategories) {
        full.push_back(data.schema.features[i].name);
        break;
      }
      std::ranges::replace(data.columns[i], value, static_cast<float>(categories.size()));
      categories.push_back(source.UnseenCategory(i, value));
    }
  }
  return full;
}

}  // namespace neuropulse
