#include "incidents/incident_state.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/stable_hash.h"
#include "features/services.h"
#include "incidents/classes.h"
#include "net/hash.h"

namespace neuropulse {
namespace {

uint64_t ClaimKey(Scope scope, const FlowUpdate& update, uint32_t service) {
  const bool has_source = scope != Scope::kTarget;
  const bool has_service = scope == Scope::kChannel || scope == Scope::kSweep;
  Random key(static_cast<uint64_t>(scope));
  for (const uint64_t word : WordsOf(has_source ? update.source().address : Address(),
                                     scope != Scope::kSweep ? update.target().address : Address(),
                                     has_service ? service : 0))
    key.Mix(word);
  return key.Next();
}

// All that a suspect sends to its target's service belongs to the attack, also after a pause. In
// any other scope, a new streak may be ordinary traffic.
bool GoesOn(const Claim& claim, Scope scope, const Streak& streak, uint32_t service) {
  return streak.first <= claim.first || (scope == Scope::kChannel && !IsRelay(service));
}

void CountEnds(IncidentState& state, const FlowUpdate& update, const FlowSummary& summary) {
  state.suspects.Add(update.source().address, HashOf(update.source().address));
  state.targets.Add(update.target().address, HashOf(update.target().address));
  state.services.Add(summary.service, HashOf(summary.service));
  state.first = std::min(state.first, update.flow.start);
  state.last = std::max(state.last, update.end());
}

void CountFlow(IncidentState& state, const FlowUpdate& update, const FlowSummary& summary) {
  const bool is_new = update.is_first() || state.flows == 0;
  const double share = is_new ? 1 : summary.new_share;
  state.flows += is_new ? 1 : 0;
  state.failed_flows += is_new && summary.failed() ? 1 : 0;
  state.packets += share * static_cast<double>(update.source().packets);
  state.ip_bytes += share * static_cast<double>(update.source().ip_bytes);
}

void NoteClaimed(IncidentState& state, Scope scope, const Finding& finding) {
  const auto index = static_cast<size_t>(scope);
  state.claimed_at[index] = std::max(state.claimed_at[index], finding.update.time());
  state.most_peers[index] = std::max(state.most_peers[index], finding.streaks[scope].peers);
}

// Returns whether it has counted the whole streak, with the finding.
bool ClaimStreak(IncidentState& state, Scope scope, const Finding& finding, uint32_t service) {
  constexpr size_t kMostClaims = 512;
  const Streak& streak = finding.streaks[scope];
  const uint64_t key = ClaimKey(scope, finding.update, service);
  auto claim = std::ranges::lower_bound(state.claims, key, {}, &Claim::key);
  const bool is_known = claim != state.claims.end() && claim->key == key;
  const bool is_new = !is_known || !GoesOn(*claim, scope, streak, service);
  const bool has_room = is_known || state.claims.size() < kMostClaims;
  // Streaks of one scope share no flow, but one of another scope may have given some of these.
  bool may_overlap = false;
  for (size_t other = 0; other < kScopes; ++other)
    may_overlap |= other != static_cast<size_t>(scope) && state.claimed_at[other] >= streak.first;
  NoteClaimed(state, scope, finding);
  if (!is_new || !has_room) return false;
  if (!is_known) claim = state.claims.insert(claim, {key});
  claim->first = streak.first;
  if (may_overlap) return false;
  state.first = std::min(state.first, streak.first);
  state.flows += streak.flows;
  state.failed_flows += streak.failed_flows;
  state.packets += streak.packets;
  state.ip_bytes += streak.ip_bytes;
  state.backfilled_flows += streak.flows - 1;
  return true;
}

// A scan, a flood or a guess is aimed at the server itself, whatever it asks that server for.
void CountNames(IncidentState& state, const Finding& finding) {
  const FlowUpdate& update = finding.update;
  const bool may_be_relayed = state.side == Side::kSuspect && state.class_name != "scan" &&
                              state.class_name != "bruteforce";
  if (!update.is_reversed) state.target_names.AddServer(update.flow, may_be_relayed);
  if (finding.names == nullptr) return;
  for (const auto& [names, end] :
       {std::pair{&state.suspect_names, &update.source()}, {&state.target_names, &update.target()}})
    names->AddHost(end->address, finding.names->HostName(end->address, update.end()));
}

bool IsSameFlow(const FlowUpdate& update, const Flow& sample) {
  const auto is_same = [](const FlowEnd& a, const FlowEnd& b) {
    return a.port == b.port && a.address == b.address;
  };
  return update.flow.start == sample.start && is_same(update.source(), sample.originator) &&
         is_same(update.target(), sample.responder);
}

// A sample's flow and its features are always of the same update.
void KeepSample(std::vector<SampleFlow>& samples, const Finding& finding, bool is_best) {
  constexpr size_t kSamples = 4;
  constexpr size_t kSampleEvents = 4;
  auto place = std::ranges::find_if(
      samples, [&](const SampleFlow& other) { return IsSameFlow(finding.update, other.flow); });
  if (place == samples.end()) {
    if (!is_best && samples.size() == kSamples) return;
    place = samples.size() < kSamples ? samples.emplace(place) : samples.begin();
  }
  Flow& flow = place->flow = finding.update.flow;
  flow.events.resize(std::min(flow.events.size(), kSampleEvents));
  flow.events.shrink_to_fit();
  if (finding.update.is_reversed) std::swap(flow.originator, flow.responder);
  place->features.assign(finding.features.begin(), finding.features.end());
  if (is_best) std::rotate(samples.begin(), place, place + 1);
}

uint64_t Whole(double amount) { return std::llround(std::min(amount, 1e18)); }

// Scores are far surer of themselves than a new site warrants, so their scale is stretched.
double ConfidenceAt(float margin) {
  constexpr double kStretch = 4;
  return 1 / (1 + std::exp(-margin / kStretch));
}

// A few weak relations that came early have enough addresses to fill the list.
void NameStrongestFirst(std::span<const RelationFinding> relations, Party& target) {
  std::vector<Address> all = {target.address};
  for (const RelationFinding& finding : relations)
    all.push_back(finding.relation.addresses.front());
  all.insert(all.end(), target.named.begin(), target.named.end());
  target.named.clear();
  for (const Address& one : all) {
    if (target.named.size() < kMostNamed && std::ranges::count(target.named, one) == 0)
      target.named.push_back(one);
  }
}

// The flow network may have counted the same flows.
void CoverRelations(std::span<const RelationFinding> relations, Incident& incident) {
  const auto cover = [&](auto& total, auto member) {
    std::remove_reference_t<decltype(total)> sum = 0;
    for (const RelationFinding& finding : relations) sum += finding.relation.*member;
    total = std::max(total, sum);
  };
  cover(incident.failed_flows, &Relation::failed_flows);
  cover(incident.packets, &Relation::packets);
  cover(incident.ip_bytes, &Relation::ip_bytes);
}

}  // namespace

uint32_t HashOf(const Address& address) { return StableHash(address) >> 32; }

uint32_t HashOf(uint32_t service) { return Random(service).Next() >> 32; }

void IncidentState::AddVerdict(const Verdict& verdict, Microseconds start, Microseconds end) {
  first = alerts == 0 ? start : std::min(first, start);
  last = alerts == 0 ? end : std::max(last, end);
  last_alert = alerts++ == 0 ? end : std::max(last_alert, end);
  score = std::max(score, verdict.score);
  if (side == Side::kRows) probabilities += 1 / (1 + std::exp(-verdict.attack_log_odds));
}

void IncidentState::AddAlert(const Finding& finding, std::optional<Scope> scope) {
  const FlowUpdate& update = finding.update;
  const FlowSummary summary(update);
  const bool is_first = flows == 0;
  AddVerdict(finding.verdict, update.flow.start, update.end());
  margin = std::max(margin, finding.verdict.score - finding.threshold);
  CountEnds(*this, update, summary);
  CountNames(*this, finding);
  const bool is_counted = scope && finding.streaks[*scope].has_update &&
                          ClaimStreak(*this, *scope, finding, summary.service);
  if (!is_counted) CountFlow(*this, update, summary);

  // If it can, the flow that is explained runs between the hosts that lead.
  const auto is_between_leaders = [&](const Address& from, const Address& to) {
    return from == suspects.leader && to == targets.leader;
  };
  const bool is_best =
      is_first || (finding.verdict.score >= recent_score &&
                   (is_between_leaders(update.source().address, update.target().address) ||
                    !is_between_leaders(suspect(), target())));
  recent_score +=
      (finding.verdict.score - recent_score) / static_cast<float>(std::min<size_t>(alerts, 16));
  KeepSample(samples, finding, is_best);
}

// A relation counts as one alert, however often it is judged.
void IncidentState::AddRelation(const RelationFinding& relation, const Finding& finding) {
  constexpr size_t kMostRelations = 16;
  const Relation& found = relation.relation;
  if (std::erase_if(relations, [&](const auto& other) { return other.id == relation.id; }) == 0)
    AddVerdict(finding.verdict, found.first, found.last);
  last_alert = std::max(last_alert, found.last);
  score = std::max(score, found.score);
  margin = std::max(margin, relation.margin);
  const auto place = std::ranges::find_if(
      relations, [&](const RelationFinding& other) { return other.relation.score < found.score; });
  const bool is_best = place == relations.begin();
  relations.insert(place, relation);
  relations.resize(std::min(relations.size(), kMostRelations));

  for (const Address& address : found.addresses) targets.Add(address, HashOf(address));
  CountEnds(*this, finding.update, FlowSummary(finding.update));
  target_names.AddRelation(found);
  if (finding.names != nullptr)
    suspect_names.AddHost(found.source, finding.names->HostName(found.source, found.last));
  // Once flows have alerted, the samples are theirs, since their network explains the first.
  if (flows == 0) KeepSample(samples, finding, is_best);
}

bool IntelEvidence::Has(const Sighting& sighting) const {
  return std::ranges::any_of(
      sightings, [&](const Sighting& other) { return other.match.entry == sighting.match.entry; });
}

// Returns whether they tell the target. A resolver is the target only until the host connects.
bool IncidentState::KeepSightings(std::span<const Sighting> sightings, Microseconds start,
                                  Microseconds end) {
  AddVerdict({}, start, end);
  has_grown = pacing.has_news = true;
  for (const Sighting& sighting : sightings) {
    if (intel.Has(sighting)) continue;
    intel.has_more = intel.sightings.size() == kMostNamed;
    if (!intel.has_more) intel.sightings.push_back(sighting);
  }
  if (std::ranges::all_of(sightings,
                          [](const Sighting& one) { return one.place == Sighting::kQuestion; }))
    return !intel.has_connections;
  if (!std::exchange(intel.has_connections, true)) {
    targets = {};
    services = {};
    target_names = {};
    samples.clear();
  }
  return true;
}

void IncidentState::AddSightings(std::span<const Sighting> sightings, const Finding& finding) {
  const FlowUpdate& update = finding.update;
  const FlowSummary summary(update);
  CountFlow(*this, update, summary);
  if (!KeepSightings(sightings, update.flow.start, update.end())) return;
  CountEnds(*this, update, summary);
  CountNames(*this, finding);
  KeepSample(samples, finding, /*is_best=*/samples.empty());
}

void IncidentState::AddSightings(std::span<const Sighting> sightings, const Relation& relation) {
  flows += relation.flows;
  failed_flows += relation.failed_flows;
  packets += static_cast<double>(relation.packets);
  ip_bytes += static_cast<double>(relation.ip_bytes);
  if (!KeepSightings(sightings, relation.first, relation.last)) return;
  const uint32_t service = uint32_t{relation.protocol} << 16 | relation.port;
  suspects.Add(relation.source, HashOf(relation.source));
  targets.Add(relation.addresses.front(), HashOf(relation.addresses.front()));
  services.Add(service, HashOf(service));
  suspect_names.AddHost(relation.source, relation.source_name);
  target_names.AddRelation(relation);
}

bool IncidentState::AddIfClaimed(const Finding& finding) {
  const uint32_t service = ServiceOf(finding.update);
  for (const Scope scope : {Scope::kChannel, Scope::kSweep, Scope::kPair, Scope::kTarget}) {
    const Streak& streak = finding.streaks[scope];
    if (!streak.has_update || most_peers[static_cast<size_t>(scope)] == 0) continue;
    const uint64_t key = ClaimKey(scope, finding.update, service);
    const auto claim = std::ranges::lower_bound(claims, key, {}, &Claim::key);
    if (claim == claims.end() || claim->key != key || !GoesOn(*claim, scope, streak, service))
      continue;
    const FlowSummary summary(finding.update);
    NoteClaimed(*this, scope, finding);
    CountEnds(*this, finding.update, summary);
    CountFlow(*this, finding.update, summary);
    return true;
  }
  return false;
}

// A streak also counts the peers before the first alert. It counts one again that was evicted.
size_t IncidentState::Count(size_t known, Scope scope) const {
  const size_t most =
      std::clamp<size_t>(most_peers[static_cast<size_t>(scope)], known, known + backfilled_flows);
  return known < kExactCount ? most : std::min(most, std::max(flows, kExactCount));
}

size_t IncidentState::flow_count() const {
  size_t of_relations = 0;
  for (const RelationFinding& finding : relations) of_relations += finding.relation.flows;
  return std::max(flows, of_relations);
}

Microseconds IncidentState::DistanceTo(Microseconds time) const {
  return std::max({first - time, time - last, Microseconds()});
}

Direction IncidentState::DirectionIn(const HomeNetworks& home) const {
  if (side == Side::kRows) return Direction::kExternal;
  if (home.Holds(suspect()))
    return home.Holds(target()) ? Direction::kInternal : Direction::kOutbound;
  return home.Holds(target()) ? Direction::kInbound : Direction::kExternal;
}

Incident IncidentState::Summary(const HomeNetworks& home) const {
  Incident incident{.id = id,
                    .class_name = class_name,
                    .direction = DirectionIn(home),
                    .severity = SeverityOf(class_name, DirectionIn(home)),
                    .first = first,
                    .last = last,
                    .flows = flow_count(),
                    .failed_flows = failed_flows,
                    .packets = Whole(packets),
                    .ip_bytes = Whole(ip_bytes),
                    .confidence = side == Side::kRows ? probabilities / static_cast<double>(alerts)
                                                      : ConfidenceAt(margin),
                    .score = score,
                    .reasons = reasons,
                    .subjects = subjects,
                    .sample_row = sample_row};
  if (side == Side::kRows) return incident;
  CoverRelations(relations, incident);
  if (const KnownClass* known = FindKnownClass(class_name)) {
    incident.technique_id = known->technique_id;
    incident.technique = known->technique;
  }
  incident.suspect = {suspect(), Count(suspects.count(), Scope::kTarget), suspects.first};
  incident.target = {target(), target_count(), targets.first};
  if (!relations.empty()) NameStrongestFirst(relations, incident.target);
  suspect_names.Name(incident.suspect, home);
  target_names.Name(incident.target, home);
  incident.protocol = services.leader >> 16;
  incident.port = services.leader & 0xFFFF;
  incident.ports = port_count();
  for (const SampleFlow& sample : samples) incident.samples.push_back(sample.flow);
  return incident;
}

}  // namespace neuropulse
