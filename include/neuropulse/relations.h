// One host's calls to one destination, over hours and weeks. docs/relations.md gives the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "neuropulse/detect.h"
#include "neuropulse/flows.h"
#include "neuropulse/incidents.h"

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
  size_t hosts = 1;         // That call this target, with the source. Only Hunt() counts exactly.
  std::vector<Address> other_hosts = {};  // The lowest of them, up to kMostNamed, from Hunt().

  float score = 0;  // From 0, as that of a Verdict. It is 0 with too few calls to judge.
  bool alert = false;
  std::string class_name = {};  // The most probable attack, also without an alert.
  std::vector<std::string> reasons = {};
};

struct HuntOptions {
  std::optional<Model> model = {};  // Without it, the store's taught one, or else the built-in one.
  RunOptions run = {};
  std::vector<Subnet> home = {};   // The site's own networks. Without any, the private ones.
  size_t memory = kDefaultMemory;  // The bytes that the tables of hosts and names may grow to.
  std::string state = {};          // The folder of a store. It is only read, also while in use.
  std::string host = {};           // An address or a DHCP name, for that host's relations alone.
  size_t top = SIZE_MAX;           // The most relations that the sink gets.
};

// Of all relations in the ranking, also those past `top`.
struct HuntSummary {
  size_t relations = 0;
  size_t alerts = 0;
  float threshold = 0;
  Microseconds first{};
  Microseconds last{};
  // The Error of a bad file, if there was one. The ranking is of all that could be read.
  std::exception_ptr failure;
};

using RelationSink = std::function<void(const Relation&)>;

// Reasons are costly, so only the first relations of a ranking have them.
inline constexpr size_t kExplainedRelations = 50;

// Gives `sink` the relations of the files and of the store, by falling score. Either may be left
// out. docs/hunting.md gives the rules. Throws Error for a model of tables, a store that cannot be
// read, or input without a readable flow.
HuntSummary Hunt(const Input& input, const HuntOptions& options, const RelationSink& sink);

}  // namespace neuropulse
