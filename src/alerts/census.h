#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "neuropulse/incidents.h"

namespace neuropulse {

// How many distinct values a stream has, and which makes up most of it, in bounded memory.
template <typename Value>
class Census {
 public:
  // `hash` is spread evenly, and the same in every run.
  void Add(const Value& value, uint32_t hash) {
    // Boyer and Moore's majority vote.
    if (lead_ == 0) leader_ = value;
    lead_ += value == leader_ ? 1 : -1;
    if (lowest_.size() == kExactCount && hash >= lowest_.back()) return;
    const auto place = std::ranges::lower_bound(lowest_, hash);
    if (place != lowest_.end() && *place == hash) return;
    const auto at = place - lowest_.begin();
    if (lowest_.size() == kExactCount) lowest_.pop_back();
    lowest_.insert(lowest_.begin() + at, hash);
  }

  const Value& leader() const { return leader_; }

  // The k-th lowest of n even hashes lies near k / n of their range.
  size_t count() const {
    if (lowest_.size() < kExactCount) return lowest_.size();
    return std::max<size_t>(kExactCount, std::llround((kExactCount - 1) * 0x1p32 / lowest_.back()));
  }

 private:
  Value leader_{};
  int64_t lead_ = 0;
  std::vector<uint32_t> lowest_;  // Rising.
};

}  // namespace neuropulse
