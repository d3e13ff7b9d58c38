#pragma once

#include <span>

#include "features/streak.h"
#include "names/name_join.h"
#include "net/flow_update.h"
#include "neuropulse/detect.h"
#include "relations/relation_judge.h"

namespace neuropulse {

// What the network made of one update of a flow. Incidents in traffic are built of these alone.
struct Finding {
  const FlowUpdate& update;
  std::span<const float> features;  // In the order of TrafficFeatures().
  const Streaks& streaks;
  Verdict verdict;
  const NameJoin* names = nullptr;                  // Without it, hosts have no names of their own.
  float threshold = 0;                              // That the verdict's score was held against.
  std::span<const RelationFinding> relations = {};  // Those that this update made alert.
};

}  // namespace neuropulse
