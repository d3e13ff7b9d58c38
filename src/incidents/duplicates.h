#pragma once

#include <chrono>

#include "incidents/classes.h"
#include "incidents/incident_state.h"

namespace neuropulse {

// Part of an attack may get another class, as its first flows often do. That is no second incident.
inline bool IsDuplicateOf(const IncidentState& minor, const IncidentState& major) {
  constexpr Microseconds kSlack = std::chrono::minutes(1);
  constexpr Microseconds kNoSlack = std::chrono::seconds(1);
  constexpr size_t kFarMore = 4;
  // Of a wide sweep's targets only a sample is known, which says nothing about a single host.
  const uint32_t target = HashOf(minor.target());
  const bool shares_target =
      minor.targets.count() > 1 ? major.targets.MayHave(target) : major.targets.Has(target);
  if (minor.suspect() != major.suspect() || !shares_target ||
      minor.target_count() > major.target_count())
    return false;
  // To come back to one host again and again is no part of a sweep that passed it.
  if (major.target_count() > 1 &&
      minor.flows * major.target_count() > kFarMore * major.flows * minor.target_count())
    return false;
  const bool same_port = minor.port_count() == 1 && major.port_count() == 1 &&
                         minor.services.leader == major.services.leader;
  if (same_port || minor.class_name == kUnknownClass)
    return minor.first <= major.last + kSlack && minor.last >= major.first - kSlack;
  return minor.port_count() > 1 && major.port_count() > 1 &&
         minor.first >= major.first - kNoSlack && minor.last <= major.last + kNoSlack;
}

}  // namespace neuropulse
