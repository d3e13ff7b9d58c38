#include "incidents/alert_correlator.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "features/features.h"
#include "incidents/classes.h"
#include "incidents/duplicates.h"

namespace neuropulse {
namespace {

Side SideOf(const std::string& class_name, const Finding& finding) {
  if (class_name == "bruteforce" && IsOneOfManyClients(finding.features)) return Side::kTarget;
  const bool is_target =
      FindKnownClass(class_name) != nullptr ? class_name == "flood" : IsOneOfMany(finding.features);
  return is_target ? Side::kTarget : Side::kSuspect;
}

// The streak that an alert most likely belongs to.
std::optional<Scope> ScopeOf(const IncidentState& state, const Finding& finding) {
  const Streaks& streaks = finding.streaks;
  if (state.side == Side::kTarget) {
    if (streaks[Scope::kTarget].has_update) return Scope::kTarget;
    // A source that does not stand out may be an ordinary client, with a long past of its own.
    return IsOneOfMany(finding.features) ? std::nullopt : std::optional(Scope::kChannel);
  }
  const Scope widest =
      streaks[Scope::kSweep].peers >= streaks[Scope::kPair].peers ? Scope::kSweep : Scope::kPair;
  if (state.class_name == "scan") return widest;
  const bool is_wide = FindKnownClass(state.class_name) == nullptr && streaks[widest].has_update &&
                       streaks[widest].peers > streaks[Scope::kChannel].flows;
  return is_wide ? widest : Scope::kChannel;
}

// An attack on a target keeps alerting while it lasts.
bool IsGoingOn(const IncidentState& state, const FlowUpdate& update) {
  constexpr Microseconds kLull = std::chrono::minutes(1);
  return update.time() <= state.last_alert + kLull && update.time() >= state.first - kLull;
}

// Whether the attack on a target spreads to its neighbour. Another attack, at another time or on
// another service, is an incident of its own.
bool SpreadsTo(const IncidentState& state, const FlowUpdate& update) {
  constexpr size_t kManyPorts = 8;
  if (!IsGoingOn(state, update)) return false;
  return state.stage == Stage::kCandidate || state.targets.count() > 1 ||
         state.services.count() > kManyPorts || state.services.Has(HashOf(ServiceOf(update))) ||
         state.suspects.Has(HashOf(update.source().address));
}

// Whether an alert at a new target is more of the same. After a pause, a call to another server is
// news of its own, unless the suspect is known to go from one to the next.
bool MovesOnTo(const IncidentState& state, const FlowUpdate& update) {
  if (state.class_name == "scan" ||
      update.time() <= state.last_alert + IncidentTracker::kPauseToForget)
    return true;
  return state.services.Has(HashOf(ServiceOf(update))) &&
         (state.targets.count() > 1 || state.class_name == "bruteforce");
}

// A rule may name the class of an incident, or the one that its flows have in the CSV.
bool Allows(const AllowList& allow, const Address& source, const std::string& class_name,
            bool was_scan, const Address& target) {
  return allow.Allows(source, class_name, target) ||
         (was_scan && allow.Allows(source, "scan", target));
}

// Whether the rules, as they are now, silence such an incident between these hosts.
bool Covers(const AllowList& allow, const IncidentState& state, const Address& source,
            const Address& target) {
  return Allows(allow, source, state.class_name, state.is_allowed && state.class_name == "flood",
                target);
}

// Whether flows of the streak were silenced, so that its totals are not those of an incident.
bool HasAllowedFlows(const Finding& finding, Scope scope, const IncidentTracker& tracker,
                     const AllowList& allow) {
  const auto has_claimed = [&](const IncidentState* other) {
    return other->claimed_at[static_cast<size_t>(scope)] >= finding.streaks[scope].first &&
           other->is_allowed && Covers(allow, *other, other->suspect(), other->target());
  };
  return scope != Scope::kChannel &&
         (std::ranges::any_of(tracker.At(Side::kSuspect, finding.update.source().address),
                              has_claimed) ||
          std::ranges::any_of(tracker.At(Side::kTarget, finding.update.target().address),
                              has_claimed));
}

IncidentState& StateFor(const std::string& class_name, bool is_allowed, const Finding& finding,
                        IncidentTracker& tracker) {
  const FlowUpdate& update = finding.update;
  const Side side = SideOf(class_name, finding);
  const Address& host = (side == Side::kTarget ? update.target() : update.source()).address;
  IncidentState* related = nullptr;
  for (IncidentState* state : tracker.At(side, host)) {
    if (state->class_name != class_name || state->is_allowed != is_allowed || state->is_intel() ||
        !IncidentTracker::IsCurrent(*state, update.time()))
      continue;
    if (state->targets.Has(HashOf(update.target().address))) return *state;
    if (related == nullptr && (side == Side::kTarget ? SpreadsTo : MovesOnTo)(*state, update))
      related = state;
  }
  if (related != nullptr) return *related;
  IncidentState state;
  state.class_name = class_name;
  state.side = side;
  state.host = host;
  state.is_allowed = is_allowed;
  return tracker.Add(std::move(state));
}

// A duplicate may outgrow the incident that it repeats, so it is checked again at each alert. It
// then takes that incident's place and id, since a report cannot be taken back.
void OpenUnlessDuplicate(IncidentState& state, IncidentTracker& tracker, const AllowList& allow) {
  IncidentState* smaller = nullptr;
  for (const auto others :
       {tracker.At(Side::kSuspect, state.suspect()), tracker.At(Side::kTarget, state.target())}) {
    for (IncidentState* other : others) {
      const bool counts =
          other->stage == Stage::kOpen || (other->stage == Stage::kHidden && other->is_allowed &&
                                           Covers(allow, *other, state.suspect(), state.target()));
      if (!counts || other->is_intel()) continue;
      if (!Outranks(state, *other) && IsDuplicateOf(state, *other)) return;
      if (Outranks(state, *other) && !other->is_allowed && IsDuplicateOf(*other, state))
        smaller = other;
    }
  }
  if (smaller == nullptr) return tracker.Open(state);
  std::swap(state.id, smaller->id);
  std::swap(state.stage, smaller->stage);
  std::swap(state.pacing, smaller->pacing);
}

// Queries that share a port make one flow with few updates, where they would else make hundreds.
size_t AlertsToOpen(const FlowUpdate& update) {
  constexpr uint64_t kManyQueries = 100;
  const bool stands_for_many =
      ServiceOf(update) == kDnsService && update.source().packets >= kManyQueries;
  return stands_for_many ? 2 : IncidentTracker::kAlertsToOpen;
}

void MarkGrown(IncidentState& state) { state.has_grown = state.pacing.has_news = true; }

}  // namespace

AlertCorrelator::AlertCorrelator(std::vector<std::string> classes, AllowList allow,
                                 bool knows_sprays,
                                 const std::vector<std::string>& relation_classes)
    : classes_(std::move(classes)), allow_(std::move(allow)), knows_sprays_(knows_sprays) {
  std::vector<std::string> all = classes_;
  for (size_t id = kBenign + 1; id < relation_classes.size(); ++id) {
    if (std::ranges::count(all, relation_classes[id]) == 0) all.push_back(relation_classes[id]);
  }
  allow_.CheckClasses(all);
}

// A model of release 0.1.0 takes each source of a flood at random ports for a scanner.
const std::string& AlertCorrelator::ClassOf(const Finding& finding) const {
  const std::string& given = classes_[finding.verdict.class_id];
  if (knows_sprays_ || given != "scan" || !IsPartOfSpray(finding.features)) return given;
  const auto flood = std::ranges::find(classes_, "flood");
  return flood != classes_.end() ? *flood : given;
}

void AlertCorrelator::AddToOthers(const Finding& finding, const IncidentState* own,
                                  const IncidentTracker& tracker) const {
  const FlowUpdate& update = finding.update;
  const Address& source = update.source().address;
  const Address& target = update.target().address;
  for (const auto states :
       {tracker.At(Side::kSuspect, source), tracker.At(Side::kTarget, target)}) {
    for (IncidentState* state : states) {
      if (state == own || !IncidentTracker::IsCurrent(*state, update.time())) continue;
      if (state->side == Side::kTarget && !IsGoingOn(*state, update)) continue;
      if (state->is_allowed != Covers(allow_, *state, source, target)) continue;
      if (state->AddIfClaimed(finding)) MarkGrown(*state);
    }
  }
}

bool AlertCorrelator::Add(const Finding& finding, IncidentTracker& tracker) const {
  const FlowUpdate& update = finding.update;
  const Address& source = update.source().address;
  const Address& target = update.target().address;
  IncidentState* own = nullptr;
  if (finding.verdict.alert) {
    const std::string& name = ClassOf(finding);
    const bool is_allowed =
        Allows(allow_, source, name, name != classes_[finding.verdict.class_id], target);
    // Allowed alerts are gathered too, so that their duplicates stay silent with them.
    own = &StateFor(name, is_allowed, finding, tracker);
    const std::optional<Scope> scope = ScopeOf(*own, finding);
    const bool is_mixed = scope && !is_allowed && HasAllowedFlows(finding, *scope, tracker, allow_);
    own->AddAlert(finding, is_mixed ? std::nullopt : scope);
  }
  AddToOthers(finding, own, tracker);
  if (own == nullptr) return false;
  if (own->stage == Stage::kCandidate && own->alerts >= AlertsToOpen(update))
    tracker.Name(*own, update.time() / std::chrono::hours(1));
  if (own->stage == Stage::kHidden && !own->is_allowed) OpenUnlessDuplicate(*own, tracker, allow_);
  MarkGrown(*own);
  return own->is_allowed;
}

bool AlertCorrelator::Add(const RelationFinding& relation, const Finding& finding,
                          IncidentTracker& tracker) const {
  const Relation& found = relation.relation;
  FlowUpdate update = finding.update;
  update.is_reversed = update.flow.originator.address != found.source;
  const Finding own{update,
                    finding.features,
                    finding.streaks,
                    {.alert = true, .score = found.score},
                    finding.names};
  // Only the network for flows learns new classes, and a site's own name for an attack says more.
  const bool is_taught = finding.verdict.alert && finding.verdict.class_id != kBenign &&
                         FindKnownClass(ClassOf(finding)) == nullptr &&
                         SideOf(ClassOf(finding), finding) == Side::kSuspect;
  const std::string& name = is_taught ? ClassOf(finding) : found.class_name;
  const bool is_allowed = allow_.Allows(found.source, name, update.target().address);

  // Its address and its class may have changed since the last call.
  const auto states = tracker.At(Side::kSuspect, found.source);
  const auto earlier = std::ranges::find_if(states, [&](const IncidentState* state) {
    return state->is_allowed == is_allowed && IncidentTracker::IsCurrent(*state, update.time()) &&
           std::ranges::count(state->relations, relation.id, &RelationFinding::id) > 0;
  });
  IncidentState& state =
      earlier != states.end() ? **earlier : StateFor(name, is_allowed, own, tracker);
  state.AddRelation(relation, own);
  // The relation may have alerted before its flows did.
  if (is_taught && state.flows == 0 && state.relations.size() == 1) state.class_name = name;
  if (state.stage == Stage::kCandidate) tracker.Name(state, update.time() / std::chrono::hours(1));
  if (state.stage == Stage::kHidden && !is_allowed) OpenUnlessDuplicate(state, tracker, allow_);
  MarkGrown(state);
  return is_allowed;
}

}  // namespace neuropulse
