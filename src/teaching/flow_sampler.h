#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>

#include "base/random.h"
#include "base/records.h"
#include "net/flow_update.h"
#include "net/hash.h"

namespace neuropulse {

// Chooses the updates to train on. One scan can have more flows than a hundred beacons, so of each
// host's similar flows it takes the first few, and then ever fewer.
class FlowSampler {
 public:
  // For `train`.
  FlowSampler() = default;
  // Takes the first `plenty` of each kind.
  explicit FlowSampler(size_t plenty) : harmless_(plenty), harmful_(plenty) {}

  bool Takes(const FlowUpdate& update, std::span<const float> record, uint16_t label);

 private:
  size_t harmless_ = 3;
  size_t harmful_ = 8;
  SeededHash hash_;
  std::unordered_map<uint64_t, uint32_t> counts_;
  Random random_{1};
};

// An empty set of records of traffic.
Dataset TrafficDataset();

}  // namespace neuropulse
