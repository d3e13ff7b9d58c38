// One host's calls to one destination, over hours and weeks. docs/relations.md gives the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "neuropulse/detect.h"
#include "neuropulse/flows.h"

namespace neuropulse {

enum class RelationKind : uint8_t {
  kConnections,
  kLookups,        // Of the names under one domain.
  kFailedLookups,  // Of all unfamiliar domains that do not exist. The latest is the target.
};

// Names come from the traffic, so they may be forged. See docs/names.md.
struct Relation {
  RelationKind kind = RelationKind::kConnections;
  Address source;
  std::string source_name = {};         // From DHCP.
  std::string target = {};              // A domain, or else an address.
  std::string name = {};                // The labels in which all its names end. It may be empty.
  std::vector<Address> addresses = {};  // The latest first, up to five.
  bool is_relayed = false;  // The addresses and the port are those of a proxy or a resolver.
  uint8_t protocol = 0;
  uint16_t port = 0;  // For ICMP, the type.

  Microseconds first{};
  Microseconds last{};
  size_t calls = 0;
  size_t flows = 0;  // Or lookups.
  size_t failed_flows = 0;
  uint64_t packets = 0;  // These two are from the source.
  uint64_t ip_bytes = 0;
  uint64_t sent_bytes = 0;  // These two are payload.
  uint64_t received_bytes = 0;
  std::optional<double> interval = {};  // The usual seconds between its latest calls or bursts.
  std::optional<double> jitter = {};    // Half of the gaps are within this share of the interval.
  bool has_bursts = false;
  size_t active_hours = 0;  // Of its last 168.
  size_t hosts = 1;         // That call this target, with the source. An estimate from three on.

  float score = 0;  // From 0, as that of a Verdict. It is 0 with too few calls to judge.
  bool alert = false;
  std::string class_name = {};  // The most probable attack, also without an alert.
  std::vector<std::string> reasons = {};
};

}  // namespace neuropulse
