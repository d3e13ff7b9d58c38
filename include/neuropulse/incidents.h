// Finding attacks in captures and flow logs. docs/incidents.md gives the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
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

  // These come from the traffic, so they may be forged. See docs/names.md.
  std::string name = {};
  // If set, `address` is a proxy or a resolver at this port, which was asked for `name`.
  std::optional<uint16_t> relay_port = {};
  std::vector<std::string> names = {};  // The most frequent, up to kMostNamed.
};

inline constexpr size_t kExactCount = 2048;
inline constexpr size_t kMostNamed = 8;

// For each time step, the neurons of one layer that fired.
struct Raster {
  std::string layer;
  size_t neurons = 0;
  std::vector<std::vector<uint16_t>> steps;
};

// From the suspect to the target, as seen from the site's own networks.
enum class Direction : uint8_t { kInbound, kOutbound, kInternal, kExternal };

// An entry of a list of indicators.
struct IntelMatch {
  std::string list;  // The file, as it was named.
  size_t line = 0;
  std::string entry;  // An address, a network, a domain or a JA4.
  std::string note;   // Zeek's meta.source and meta.desc, or the rest of the line. It may be empty.
};

struct Incident {
  uint64_t id = 0;  // 51 bits. Any run that finds the incident gives it the same.
  std::string class_name;
  Direction direction = Direction::kExternal;
  int severity = 0;  // From 1, the highest, to 4.
  Party suspect;
  Party target;
  Microseconds first{};
  Microseconds last{};
  uint8_t protocol = 0;  // With the port, that of most flows.
  uint16_t port = 0;     // For ICMP, the type.
  size_t ports = 0;

  // Of the whole activity, with its flows that did not alert. For a table, the rows that did.
  size_t flows = 0;
  size_t failed_flows = 0;
  uint64_t packets = 0;  // From the suspect.
  uint64_t ip_bytes = 0;

  // It ranks incidents, from 0.5 at the threshold to 1 far above it, and is no probability. For a
  // table, it is the mean probability of an attack that the network gave its alerts.
  double confidence = 0;
  float score = 0;           // The highest.
  std::string technique_id;  // MITRE ATT&CK's. Empty for a class that has none.
  std::string technique;
  std::vector<std::string> reasons;  // What happened, and then what drove the network.
  std::vector<Flow> samples;   // From the suspect's side. The first is the one that is explained.
  std::vector<Raster> spikes;  // For that flow.

  // An incident of the class `intel` has these, up to kMostNamed, and no score or spikes. If it was
  // found among the stored relations, it has no samples either.
  std::vector<IntelMatch> matches;

  // An incident in a table has these, and no hosts, ports or samples.
  std::vector<std::string> subjects;  // The first few.
  std::string sample_row;             // The place of the one that is explained.

  bool has_hosts() const { return !suspect.named.empty(); }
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

class IntelTable;

// Addresses, networks, domains and JA4s that are known to be bad. Copies share their entries.
class IntelLists {
 public:
  IntelLists() = default;
  // Plain lists, or files in Zeek's intel format; see docs/hunting.md. `warn` is told of what is
  // left out. Throws Error, with the file and the line, for any other text.
  explicit IntelLists(const std::vector<std::string>& paths,
                      const std::function<void(const std::string&)>& warn = {});

  size_t size() const;
  const IntelTable* table() const { return table_.get(); }  // Null without any list.

 private:
  std::shared_ptr<const IntelTable> table_;
};

inline constexpr size_t kDefaultMemory = 1'000'000'000;

// A site's store. See docs/store.md.
struct StoreOptions {
  std::string folder = {};  // If it is empty, nothing is kept.
  // The store remembers these two. At first they are 90 days and 2 GB.
  std::optional<size_t> retention_days = {};
  std::optional<size_t> most_bytes = {};
  // Told of damage, and of what the size limit has cost.
  std::function<void(const std::string&)> warn = {};
};

struct IncidentOptions {
  RunOptions run = {};
  AllowList allow = {};
  // If set, it gets each flow with its verdict, in the order of ReadFlows.
  std::function<void(const Flow&, const Verdict&)> on_flow = {};
  std::vector<Subnet> home = {};   // The site's own networks. Without any, the private ones.
  size_t memory = kDefaultMemory;  // The bytes that the tables of hosts and names may grow to.
  StoreOptions store = {};         // A run goes on from the earlier ones that used it.
  IntelLists intel = {};           // The store's relations are checked against them too.
};

struct Findings {
  std::vector<Incident> incidents;  // Those that the input opened or added to, by first time.
  size_t flows = 0;
  size_t allowed_flows = 0;  // They would have alerted.
  size_t one_way_flows = 0;  // They came while the input had only one direction of the traffic.
  Microseconds first{};
  Microseconds last{};
  size_t skipped_inputs = 0;     // Flows and packets that an earlier run with this store has read.
  size_t dropped_incidents = 0;  // The least severe, past the limit of a run.
  // The Error of a bad file, if there was one. The rest is what was found in all that could be
  // read.
  std::exception_ptr failure;
};

// Finds incidents in flows that come in any number of calls. It serves one thread at a time.
class Detector {
 public:
  // Throws Error for a model of tables, a bad rule, or a store that cannot be used.
  explicit Detector(Model model, IncidentOptions options = {});
  ~Detector();
  Detector(const Detector&) = delete;
  Detector& operator=(const Detector&) = delete;

  // Flows that have ended, in about the order of time.
  void Push(std::span<const Flow> flows);
  // Captures and flow logs, merged by time. A bad file is the `failure` of the findings, or is
  // thrown if there has been no flow at all.
  void Read(const Input& input);
  // Closes the incidents that have ended by `time`, when no flow has come to show it.
  void Advance(Microseconds time);
  // Scores all that was given. More flows may follow.
  Findings Snapshot();
  // Writes the store, if there is one. Until then, the next run would read the same input again.
  void Save();

 private:
  struct Run;
  std::unique_ptr<Run> run_;
};

// A Detector on one input, which it then saves. Throws Error if no flow can be read.
Findings FindIncidents(const Model& model, const Input& input, const IncidentOptions& options = {});

}  // namespace neuropulse
