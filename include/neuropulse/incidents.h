// Finding attacks in captures and flow logs. docs/incidents.md gives the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "neuropulse/detect.h"
#include "neuropulse/flows.h"

namespace neuropulse {

// One side of an attack.
struct Party {
  Address address;                  // The host with most of the flows, if there is one.
  size_t hosts = 1;                 // An estimate from kExactCount on.
  std::vector<Address> named = {};  // The first of them, up to kMostNamed.
};

inline constexpr size_t kExactCount = 2048;
inline constexpr size_t kMostNamed = 8;

// For each time step, the neurons of one layer that fired.
struct Raster {
  std::string layer;
  size_t neurons = 0;
  std::vector<std::vector<uint16_t>> steps;
};

struct Incident {
  uint64_t id = 0;  // 51 bits. Any run that finds the incident gives it the same.
  std::string class_name;
  Party suspect;
  Party target;
  Microseconds first{};
  Microseconds last{};
  uint8_t protocol = 0;  // With the port, that of most flows.
  uint16_t port = 0;     // For ICMP, the type.
  size_t ports = 0;

  // Of the flows that alerted. The first few of an attack seldom do.
  size_t flows = 0;
  size_t failed_flows = 0;
  uint64_t packets = 0;  // From the suspect.
  uint64_t ip_bytes = 0;

  double confidence = 0;     // The mean probability of an attack that the network gave them.
  float score = 0;           // The highest.
  std::string technique_id;  // MITRE ATT&CK's. Empty for a class that has none.
  std::string technique;
  std::vector<std::string> reasons;  // What happened, and then what drove the network.
  std::vector<Flow> samples;   // From the suspect's side. The first is the one that is explained.
  std::vector<Raster> spikes;  // For that flow.
};

// Hosts whose flows raise no alert, such as known scanners and monitors.
class AllowList {
 public:
  // "SOURCE [CLASS [TARGET]]". A host may be a network such as 10.0.0.0/8, and * is anything.
  // Throws Error, starting with `where`, for any other text.
  void Add(std::string_view rule, const std::string& where);
  // A rule in each line. A # starts a comment.
  void Load(const std::string& path);

  // Throws Error for a rule with a class that is none of these.
  void CheckClasses(const std::vector<std::string>& names) const;
  bool Allows(const Address& source, std::string_view class_name, const Address& target) const;

 private:
  struct Rule {
    Subnet source;
    std::string class_name;
    Subnet target;
    std::string where;
  };

  std::vector<Rule> rules_;
};

struct IncidentOptions {
  RunOptions run = {};
  AllowList allow = {};
  // If set, it gets each flow with its verdict, in the order of ReadFlows.
  std::function<void(const Flow&, const Verdict&)> on_flow = {};
};

struct Findings {
  std::vector<Incident> incidents;  // By their first time.
  size_t flows = 0;
  size_t allowed_flows = 0;  // They would have alerted.
  Microseconds first{};
  Microseconds last{};
  // The Error that ended the reading, if one did. The rest is what was found before it.
  std::exception_ptr failure;
};

// Needs a model of traffic, and runs in fixed memory. Throws Error if no flow can be read.
Findings FindIncidents(const Model& model, const Input& input, const IncidentOptions& options = {});

}  // namespace neuropulse
