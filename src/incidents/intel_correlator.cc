#include "incidents/intel_correlator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/stable_hash.h"
#include "incidents/classes.h"
#include "incidents/wording.h"
#include "relations/flow_calls.h"

namespace neuropulse {
namespace {

// "calls a.evil.example, which is part of evil.example, on the list bad.txt (line 3): a note"
std::string SightingText(const Sighting& sighting) {
  constexpr std::array kOpenings = {"calls", "looks up", "calls", "comes from", "has the JA4"};
  const IntelMatch& match = sighting.match;
  std::string text =
      fmt::format("{} {}, which is ", kOpenings.at(sighting.place), AsOneWord(sighting.seen));
  if (sighting.seen != match.entry) text += fmt::format("part of {}, ", match.entry);
  text += fmt::format("on the list {} (line {})", match.list, match.line);
  return match.note.empty() ? text : text + ": " + match.note;
}

}  // namespace

struct IntelCorrelator::Contact {
  std::span<const Sighting> sightings;
  Address source;
  Address target;
  Microseconds time;
  bool is_exchange;
  bool is_stored = false;
};

// A host has an incident for each entry. Listed strangers knock all day, so theirs are gathered:
// one for each host that exchanged data with them, and one for all their other flows.
IncidentState& IntelCorrelator::StateOf(const Contact& contact, IncidentTracker& tracker) const {
  constexpr size_t kMostForHost = 8;
  const bool is_inbound =
      !home_.Holds(contact.source) &&
      (home_.Holds(contact.target) ||
       std::ranges::count(contact.sightings, Sighting::kSource, &Sighting::place) > 0);
  const Side side = is_inbound ? Side::kTarget : Side::kSuspect;
  const Address host = !is_inbound           ? contact.source
                       : contact.is_exchange ? contact.target
                                             : Address();
  IncidentState* latest = nullptr;
  size_t count = 0;
  for (IncidentState* state : tracker.At(side, host)) {
    if (!state->is_intel() || state->host != host ||
        !(contact.is_stored || IncidentTracker::IsCurrent(*state, contact.time)))
      continue;
    const auto is_known = [&](const Sighting& sighting) { return state->intel.Has(sighting); };
    if (is_inbound || std::ranges::any_of(contact.sightings, is_known)) return *state;
    latest = state;
    ++count;
  }
  if (count >= kMostForHost) return *latest;
  IncidentState added;
  added.class_name = kIntelClass;
  added.side = side;
  added.host = host;
  IncidentState& state = tracker.Add(std::move(added));
  tracker.Name(state, contact.time / std::chrono::hours(1),
               is_inbound ? 0 : StableHash(contact.sightings.front().match.entry));
  return state;
}

bool IntelCorrelator::Add(std::span<const Sighting> sightings, const Finding& finding,
                          IncidentTracker& tracker) const {
  FlowUpdate update = finding.update;
  update.is_reversed = CallerIsResponder(update);
  const Contact contact{sightings, update.source().address, update.target().address, update.time(),
                        FlowSummary(update).outcome == Outcome::kExchange};
  if (allow_.Allows(contact.source, kIntelClass, contact.target)) return true;
  IncidentState& state = StateOf(contact, tracker);
  state.AddSightings(sightings, {update, finding.features, finding.streaks, {}, finding.names});
  if (state.stage != Stage::kOpen) tracker.Open(state);
  return false;
}

void IntelCorrelator::Add(std::span<const Sighting> sightings, Relation relation,
                          IncidentTracker& tracker) const {
  // The address that is listed may not be the latest.
  const auto listed = std::ranges::find(sightings, Sighting::kTarget, &Sighting::place);
  if (listed != sightings.end())
    relation.addresses = {Address::Parse(listed->seen).value_or(Address())};
  const Contact contact{sightings,
                        relation.source,
                        relation.addresses.front(),
                        relation.first,
                        relation.received_bytes > 0,
                        /*is_stored=*/true};
  if (allow_.Allows(contact.source, kIntelClass, contact.target)) return;
  IncidentState& state = StateOf(contact, tracker);
  state.AddSightings(sightings, relation);
  if (state.stage != Stage::kOpen) tracker.Open(state);
}

Incident DescribeSightings(const IncidentState& state, const HomeNetworks& home) {
  const IntelEvidence& evidence = state.intel;
  Incident incident = state.Summary(home);
  incident.confidence = 1;
  for (const Sighting& sighting : evidence.sightings) {
    incident.matches.push_back(sighting.match);
    incident.reasons.push_back(SightingText(sighting));
  }
  if (evidence.has_more) incident.reasons.emplace_back("further entries matched too");
  incident.reasons.push_back(fmt::format(
      "{} in {}{}", Counted(incident.flows, "flow"), SpanText(incident.last - incident.first),
      !evidence.has_connections                 ? "; only lookups were seen"
      : incident.failed_flows >= incident.flows ? "; none was answered"
                                                : ""));
  if (incident.samples.empty())
    incident.reasons.emplace_back("this is from the stored relations, so it has no sample flow");
  return incident;
}

}  // namespace neuropulse
