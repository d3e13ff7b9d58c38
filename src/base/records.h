// What every source of records hands to the model. A record is one float for each feature: a
// number, or the index of a category. NaN is a missing value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

inline constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();
// A category that the schema lacks. A source may tell such categories apart by lower values.
inline constexpr float kOtherCategory = -1;

inline constexpr size_t kMaxFeatures = 4096;
inline constexpr size_t kMaxCategories = 256;
inline constexpr size_t kMaxClasses = 256;
inline constexpr size_t kBenign = 0;  // The benign class always comes first.

inline constexpr std::string_view kTableInput = "table";

struct Feature {
  std::string name;
  bool categorical = false;
  std::vector<std::string> categories;

  bool operator==(const Feature&) const = default;
};

struct Schema {
  std::vector<Feature> features;
  std::string label;  // The column that held the classes.
  std::vector<std::string> classes;
  std::string input = std::string(kTableInput);  // The kind of input that gives such records.

  bool operator==(const Schema&) const = default;
};

// Labelled records in memory, by feature. A deque grows without a second copy.
struct Dataset {
  Schema schema;
  std::vector<std::deque<float>> columns;
  std::vector<uint16_t> labels;
  size_t first_private = SIZE_MAX;  // A model may learn from these rows, and keeps none of them.

  void Append(std::span<const float> record, uint16_t label) {
    for (size_t i = 0; i < record.size(); ++i) columns[i].push_back(record[i]);
    labels.push_back(label);
  }
};

// Records one at a time.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Fills `record` and `label`, or returns false at the end. Without a label, it is benign.
  virtual bool Next(std::span<float> record, uint16_t& label) = 0;

  // The text behind a negative value of a categorical feature, or nothing if it was not kept. Any
  // thread may call this, also during Next().
  virtual std::string UnseenCategory(size_t /*feature*/, float /*value*/) const { return ""; }
};

}  // namespace neuropulse
