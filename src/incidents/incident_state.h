#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "incidents/distinct_counter.h"
#include "incidents/finding.h"
#include "incidents/pacing.h"
#include "incidents/party_names.h"
#include "intel/sightings.h"
#include "net/home_networks.h"
#include "neuropulse/incidents.h"
#include "relations/relation_judge.h"

namespace neuropulse {

// What alerts are gathered by.
enum class Side : uint8_t {
  kSuspect,
  kTarget,  // With its neighbours, if they are attacked at the same time.
  kRows,    // Of a table, which has no hosts.
};

enum class Stage : uint8_t {
  kCandidate,  // It has too few alerts so far.
  kHidden,     // It repeats a larger incident, or the allow-list silences it.
  kOpen,
};

enum class IncidentStatus : uint8_t { kOpened, kUpdated, kClosed };

struct SampleFlow {
  Flow flow;                    // From the suspect's side.
  std::vector<float> features;  // In the order of TrafficFeatures().
};

// A streak whose flows count for an incident, whether or not they alert.
struct Claim {
  uint64_t key = 0;
  Microseconds first{};
};

// What an incident has of lists of indicators.
struct IntelEvidence {
  bool Has(const Sighting& sighting) const;

  std::vector<Sighting> sightings;  // The first of each entry, up to kMostNamed.
  bool has_more = false;
  bool has_connections = false;  // If not, the host has only looked the names up.
};

// The alerts of one class for one host, and the rest of the activity that they belong to.
struct IncidentState {
  // In the alert's streak of that scope, the flows before it and after it count too.
  void AddAlert(const Finding& finding, std::optional<Scope> scope);
  // `finding` is of the update that led to the verdict, and has the relation's source as its own.
  void AddRelation(const RelationFinding& relation, const Finding& finding);
  // These two count as one alert each. The first has the finding of the flow with the sightings.
  void AddSightings(std::span<const Sighting> sightings, const Finding& finding);
  void AddSightings(std::span<const Sighting> sightings, const Relation& relation);
  // For any other finding of the host. Returns whether it is part of the activity.
  bool AddIfClaimed(const Finding& finding);
  // The part of an alert that traffic and tables share.
  void AddVerdict(const Verdict& verdict, Microseconds start, Microseconds end);

  bool is_intel() const { return !intel.sightings.empty(); }
  const Address& suspect() const {
    return samples.empty() ? suspects.leader : samples[0].flow.originator.address;
  }
  const Address& target() const {
    return samples.empty() ? targets.leader : samples[0].flow.responder.address;
  }
  size_t target_count() const { return Count(targets.count(), Scope::kSweep); }
  // With those of its relations.
  size_t flow_count() const;
  size_t port_count() const { return Count(services.count(), Scope::kPair); }
  // How long before or after all of its activity `time` lies.
  Microseconds DistanceTo(Microseconds time) const;
  Direction DirectionIn(const HomeNetworks& home) const;
  // Without what needs the model: the reasons for traffic, and the spikes.
  Incident Summary(const HomeNetworks& home) const;

  std::string class_name;
  Side side = Side::kSuspect;
  Address host;  // Of that side, in the first alert.
  bool is_allowed = false;
  Stage stage = Stage::kCandidate;
  uint64_t subject = 0;  // A hash of the sensor, the class and the host.
  uint64_t id = 0;
  Pacing pacing;
  bool has_grown = false;  // In this run.

  size_t alerts = 0;
  Microseconds last_alert{};
  double probabilities = 0;  // Summed over the alerts of a table.
  float score = 0;
  float margin = 0;  // The most by which a score has passed the threshold of its network.
  float recent_score = 0;

  Microseconds first{};
  Microseconds last{};
  size_t flows = 0;
  size_t failed_flows = 0;
  double packets = 0;
  double ip_bytes = 0;
  DistinctCounter<Address> suspects;
  DistinctCounter<Address> targets;
  DistinctCounter<uint32_t> services;
  PartyNames suspect_names;
  PartyNames target_names;
  // The first is a late alert with a high score, which shows the attack at its clearest.
  std::vector<SampleFlow> samples;

  std::vector<RelationFinding> relations;  // The latest alert of each, by falling score.
  std::vector<Claim> claims;               // By rising key.
  // For each scope: the last time that it gave a flow, and the most peers of any of its streaks.
  std::array<Microseconds, kScopes> claimed_at{};
  std::array<uint32_t, kScopes> most_peers{};
  size_t backfilled_flows = 0;  // They are counted, but their hosts and ports are not known.

  IntelEvidence intel;

  // These three are for a table.
  std::vector<std::string> subjects;
  std::string sample_row;
  std::vector<std::string> reasons;

 private:
  bool KeepSightings(std::span<const Sighting> sightings, Microseconds start, Microseconds end);
  size_t Count(size_t known, Scope scope) const;
};

// For a DistinctCounter.
uint32_t HashOf(const Address& address);
uint32_t HashOf(uint32_t service);

}  // namespace neuropulse
