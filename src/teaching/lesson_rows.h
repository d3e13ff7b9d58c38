#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "base/records.h"

namespace neuropulse {

// The few benign records that a network gets wrong are what it must learn, and the many that it
// gets right would drown them.
class LessonRows {
 public:
  explicit LessonRows(const Schema& schema)
      : easy_{schema, std::vector<std::deque<float>>(schema.features.size())}, hard_(easy_) {}

  void AddEasy(std::span<const float> record) { easy_.Append(record, kBenign); }
  void AddHard(std::span<const float> record, uint16_t label) { hard_.Append(record, label); }

  Dataset Take() {
    constexpr size_t kFewestEasy = 50;
    if (hard_.labels.empty()) return std::move(easy_);
    const size_t count = std::min(easy_.labels.size(), std::max(kFewestEasy, hard_.labels.size()));
    std::vector<float> record(easy_.columns.size());
    for (size_t i = 0; i < count; ++i) {
      const size_t row = i * easy_.labels.size() / count;
      std::ranges::transform(easy_.columns, record.begin(),
                             [&](const auto& column) { return column[row]; });
      hard_.Append(record, kBenign);
    }
    return std::move(hard_);
  }

 private:
  Dataset easy_;
  Dataset hard_;
};

}  // namespace neuropulse
