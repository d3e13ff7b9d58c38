#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "neuropulse/incidents.h"

namespace neuropulse {

// The lowest of a stream's hashes, which are spread evenly and the same in every run.
class Sketch {
 public:
  // Returns whether the hash is known to be new.
  bool Add(uint32_t hash) {
    if (MayHave(hash)) return false;
    const auto at = std::ranges::lower_bound(lowest_, hash) - lowest_.begin();
    if (is_full()) lowest_.pop_back();
    lowest_.insert(lowest_.begin() + at, hash);
    return true;
  }

  bool MayHave(uint32_t hash) const {
    return (is_full() && hash >= lowest_.back()) || std::ranges::binary_search(lowest_, hash);
  }

  bool is_full() const { return lowest_.size() == kExactCount; }

  // Of distinct hashes. The k-th lowest of n lies near k / n of their range.
  size_t count() const {
    if (!is_full()) return lowest_.size();
    return std::max<size_t>(kExactCount, std::llround((kExactCount - 1) * 0x1p32 / lowest_.back()));
  }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(lowest_);
  }

 private:
  std::vector<uint32_t> lowest_;  // Rising.
};

// A stream's first distinct values, their number, and the one that makes up most of it.
template <typename Value>
class DistinctCounter {
 public:
  void Add(const Value& value, uint32_t hash) {
    // Boyer and Moore's majority vote.
    if (lead_ == 0) leader_ = value;
    lead_ += value == leader_ ? 1 : -1;
    if (sketch_.Add(hash) && first_.size() < kMostNamed) first_.push_back(value);
  }

  const Value& leader() const { return leader_; }
  const std::vector<Value>& first() const { return first_; }
  size_t count() const { return sketch_.count(); }
  bool MayHave(uint32_t hash) const { return sketch_.MayHave(hash); }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(leader_, lead_, first_, sketch_);
  }

 private:
  Value leader_{};
  int64_t lead_ = 0;
  std::vector<Value> first_;
  Sketch sketch_;
};

}  // namespace neuropulse
