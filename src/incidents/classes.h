// The classes of the built-in model, which also mean the same in any other model of traffic.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/records.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

struct KnownClass {
  std::string_view name;
  std::string_view title;
  std::string_view technique_id;  // MITRE ATT&CK's.
  std::string_view technique;
  std::string_view category;  // From Suricata's classification.config.
  int severity;               // Our own rating. 1 is the highest.
};

// Of a match with a list of indicators. No network gives it.
inline constexpr std::string_view kIntelClass = "intel";

inline constexpr std::array<KnownClass, 6> kKnownClasses = {{
    {"scan", "Scan", "T1046", "Network Service Discovery", "Detection of a Network Scan", 3},
    {"flood", "Flood", "T1498", "Network Denial of Service",
     "Detection of a Denial of Service Attack", 2},
    {"bruteforce", "Password guessing", "T1110", "Brute Force", "Attempted User Privilege Gain", 2},
    {"c2", "Command-and-control beacon", "T1071", "Application Layer Protocol",
     "Malware Command and Control Activity Detected", 1},
    {"tunnel", "Tunnel", "T1572", "Protocol Tunneling", "Potential Corporate Privacy Violation", 1},
    {kIntelClass, "Listed indicator", "", "", "A Network Trojan was detected", 1},
}};

// Null for any other class.
inline const KnownClass* FindKnownClass(std::string_view name) {
  for (const KnownClass& known : kKnownClasses) {
    if (known.name == name) return &known;
  }
  return nullptr;
}

// Strangers probe every site all day, so their incidents rank one lower. A flood does the same harm
// from anywhere.
inline int SeverityOf(std::string_view class_name, Direction direction) {
  // Without a host of the site at either end, it is not known which of them is the stranger.
  if (class_name == kIntelClass)
    return direction == Direction::kInbound ? 3 : direction == Direction::kExternal ? 2 : 1;
  const KnownClass* known = FindKnownClass(class_name);
  const bool is_routine = direction == Direction::kInbound && class_name != "flood";
  return (known != nullptr ? known->severity : 2) + (is_routine ? 1 : 0);
}

// An alert whose most probable class is benign.
inline constexpr std::string_view kUnknownClass = "unknown";

// What an alert of each class is called.
inline std::vector<std::string> AlertNames(const Schema& schema) {
  std::vector<std::string> names = schema.classes;
  names[kBenign] = kUnknownClass;
  return names;
}

}  // namespace neuropulse
