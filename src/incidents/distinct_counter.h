#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "neuropulse/incidents.h"

namespace neuropulse {

// A stream's first distinct values, their number, and the one that makes up most of it. Each value
// comes with a hash, which is spread evenly and the same in every run.
template <typename Value>
struct DistinctCounter {
  Value leader{};
  int64_t lead = 0;  // Of Boyer and Moore's majority vote.
  std::vector<Value> first;
  std::vector<uint32_t> lowest;  // Of the hashes, rising.

  void Add(const Value& value, uint32_t hash) {
    if (lead == 0) leader = value;
    lead += value == leader ? 1 : -1;
    if (MayHave(hash)) return;
    const auto at = std::ranges::lower_bound(lowest, hash) - lowest.begin();
    if (!is_exact()) lowest.pop_back();
    lowest.insert(lowest.begin() + at, hash);
    if (first.size() < kMostNamed) first.push_back(value);
  }

  bool is_exact() const { return lowest.size() < kExactCount; }
  bool Has(uint32_t hash) const { return std::ranges::binary_search(lowest, hash); }
  bool MayHave(uint32_t hash) const { return (!is_exact() && hash >= lowest.back()) || Has(hash); }

  // The k-th lowest of n hashes lies near k / n of their range.
  size_t count() const {
    if (is_exact()) return lowest.size();
    return std::max<size_t>(kExactCount, std::llround((kExactCount - 1) * 0x1p32 / lowest.back()));
  }
};

}  // namespace neuropulse
