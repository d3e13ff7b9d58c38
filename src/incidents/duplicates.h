#pragma once

#include <algorithm>
#include <chrono>

#include "incidents/classes.h"
#include "incidents/incident_state.h"

namespace neuropulse {

// Of two incidents that repeat each other, whether `one` is the one to report. A relation counts as
// one alert, and still says more than any number of alerts without a class.
inline bool Outranks(const IncidentState& one, const IncidentState& other) {
  if (one.class_name == kUnknownClass && !other.relations.empty()) return false;
  if (other.class_name == kUnknownClass && !one.relations.empty()) return true;
  return one.alerts > other.alerts;
}

// Part of an attack may get another class, as its first flows often do. That is no second incident.
inline bool IsDuplicateOf(const IncidentState& minor, const IncidentState& major) {
  constexpr Microseconds kSlack = std::chrono::minutes(1);
  constexpr Microseconds kNoSlack = std::chrono::seconds(1);
  constexpr size_t kFarMore = 4;
  // A sweep finds the servers, and the guessing at them is news.
  if (minor.class_name == "bruteforce" && major.class_name == "scan") return false;
  // Of a wide sweep's targets only a sample is known, which says nothing about a single host.
  const uint32_t target = HashOf(minor.target());
  const bool shares_target =
      minor.targets.count() > 1 ? major.targets.MayHave(target) : major.targets.Has(target);
  // The addresses of one relation are one destination.
  const bool is_one_destination =
      minor.relations.size() == 1 &&
      std::ranges::any_of(minor.relations.front().relation.addresses,
                          [&](const Address& one) { return major.targets.Has(HashOf(one)); });
  if (minor.suspect() != major.suspect() ||
      (!is_one_destination && (!shares_target || minor.target_count() > major.target_count())))
    return false;
  // To come back to one host again and again is no part of a sweep that passed it.
  if (major.target_count() > 1 && minor.flow_count() * major.target_count() >
                                      kFarMore * major.flow_count() * minor.target_count())
    return false;
  const bool same_port = minor.port_count() == 1 && major.port_count() == 1 &&
                         minor.services.leader == major.services.leader;
  if (same_port || minor.class_name == kUnknownClass)
    return minor.first <= major.last + kSlack && minor.last >= major.first - kSlack;
  return minor.port_count() > 1 && major.port_count() > 1 &&
         minor.first >= major.first - kNoSlack && minor.last <= major.last + kNoSlack;
}

}  // namespace neuropulse
