// What in the traffic is on a list.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "intel/intel_table.h"
#include "net/flow_update.h"
#include "net/home_networks.h"
#include "relations/relation_entries.h"

namespace neuropulse {

struct Sighting {
  // The store keeps these numbers.
  enum Place : uint8_t { kServerName, kQuestion, kTarget, kSource, kFingerprint };

  Place place = kServerName;
  std::string seen;  // The name, the address or the JA4.
  IntelMatch match;
};

// Both give each entry once. The source is the end that calls.
std::vector<Sighting> FindSightings(const FlowUpdate& update, const IntelTable& table,
                                    const HomeNetworks& home);
std::vector<Sighting> FindSightings(const RelationContext& around, const IntelTable& table,
                                    const HomeNetworks& home);

}  // namespace neuropulse
