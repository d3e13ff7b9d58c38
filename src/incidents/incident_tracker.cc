#include "incidents/incident_tracker.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "base/stable_hash.h"

namespace neuropulse {

namespace {

Address NetworkOf(const Address& host) { return FirstBits(host, host.is_v4() ? 120 : 64); }

}  // namespace

uint64_t IncidentId(uint64_t subject, uint64_t salt) {
  Random hash(subject);
  hash.Mix(salt);
  return hash.Next() >> 13;
}

IncidentTracker::IncidentTracker(std::string_view sensor, const HomeNetworks& home, Report report)
    : sensor_(StableHash(sensor)), home_(home), report_(std::move(report)) {}

uint64_t IncidentTracker::KeyOf(Side side, const Address& host) const {
  return hash_(
      WordsOf(side == Side::kTarget ? NetworkOf(host) : host, {}, static_cast<uint64_t>(side)));
}

std::span<IncidentState* const> IncidentTracker::At(Side side, const Address& host) const {
  const auto found = index_.find(KeyOf(side, host));
  if (found == index_.end()) return {};
  return found->second;
}

IncidentState& IncidentTracker::Add(IncidentState state) {
  if (candidates_ >= kMostCandidates) Evict(/*candidates=*/true, candidates_ / 2);
  if (size() >= kMostOpen) Evict(/*candidates=*/false, size() - kMostOpen * 9 / 10);
  IncidentState& added = states_.emplace_hint(states_.end(), added_++, std::move(state))->second;
  candidates_ += added.stage == Stage::kCandidate ? 1 : 0;
  index_[KeyOf(added.side, added.host)].push_back(&added);
  return added;
}

// Strangers go first, so that they cannot push out a host of the site. Among equals, a candidate
// goes by its alerts and an incident by its time.
void IncidentTracker::Evict(bool candidates, size_t count) {
  std::vector<std::tuple<bool, size_t, Microseconds, uint64_t>> order;
  for (const auto& [number, state] : states_) {
    if ((state.stage == Stage::kCandidate) == candidates)
      order.emplace_back(home_.Holds(state.host), candidates ? state.alerts : 0, state.last,
                         number);
  }
  std::ranges::sort(order);
  for (const auto& entry : std::span(order).first(count)) Remove(states_.find(std::get<3>(entry)));
  closed_early_ += candidates ? 0 : count;
}

bool IncidentTracker::IsCurrent(const IncidentState& state, Microseconds time) {
  if (state.stage != Stage::kCandidate) return state.DistanceTo(time) <= kPauseToClose;
  return time <= state.last_alert + kPauseToForget && time >= state.first - kPauseToForget;
}

void IncidentTracker::Name(IncidentState& state, uint64_t salt, uint64_t topic) {
  const uint64_t class_hash = StableHash(state.class_name) ^ topic;
  const Address target = state.targets.count() > 1 ? NetworkOf(state.host) : state.host;
  Random subject(sensor_);
  for (const uint64_t word : state.side == Side::kTarget ? WordsOf({}, target, class_hash)
                                                         : WordsOf(state.host, {}, class_hash))
    subject.Mix(word);
  state.subject = subject.Next();
  state.id = IncidentId(state.subject, salt);
  state.stage = Stage::kHidden;
  --candidates_;
}

void IncidentTracker::Open(IncidentState& state) {
  state.stage = Stage::kOpen;
  const auto found = std::ranges::find_if(handovers_, [&](const Handover& other) {
    return other.subject == static_cast<uint32_t>(state.subject) && IsCurrent(state, other.last);
  });
  if (found == handovers_.end()) return;
  state.id = found->id;
  state.pacing.was_reported = true;
  handovers_.erase(found);
}

void IncidentTracker::Settle(IncidentState& state) {
  if (state.stage != Stage::kOpen || !state.pacing.has_news || is_replaying_) return;
  report_(state, state.pacing.was_reported ? IncidentStatus::kUpdated : IncidentStatus::kOpened);
  state.pacing = {.was_reported = true};
}

void IncidentTracker::Remove(States::iterator at) {
  IncidentState& state = at->second;
  if (!state.pacing.was_reported) Settle(state);
  if (state.stage == Stage::kOpen && !is_replaying_) report_(state, IncidentStatus::kClosed);
  candidates_ -= state.stage == Stage::kCandidate ? 1 : 0;
  const auto others = index_.find(KeyOf(state.side, state.host));
  std::erase(others->second, &state);
  if (others->second.empty()) index_.erase(others);
  states_.erase(at);
}

void IncidentTracker::Close(const IncidentState& state) {
  Remove(std::ranges::find(states_, &state, [](const auto& entry) { return &entry.second; }));
}

void IncidentTracker::Expire(Microseconds watermark) {
  for (auto next = states_.begin(); next != states_.end();) {
    const auto at = next++;
    if (at->second.first < watermark && !IsCurrent(at->second, watermark)) Remove(at);
  }
  std::erase_if(handovers_,
                [&](const Handover& other) { return other.last + kPauseToClose < watermark; });
}

void IncidentTracker::Tick(Clock::time_point now, Clock::duration repeat) {
  for (auto& [number, state] : states_) {
    if (state.stage == Stage::kOpen && state.pacing.IsDue(now, repeat)) Settle(state);
  }
}

void IncidentTracker::Flush() {
  for (auto& [number, state] : states_) Settle(state);
}

void IncidentTracker::Expect(std::vector<Handover> handovers) {
  std::unordered_set<uint64_t> known;
  for (const auto& [number, state] : states_) known.insert(state.id);
  handovers_ = std::move(handovers);
  std::erase_if(handovers_, [&](const Handover& other) { return known.contains(other.id); });
}

// What is open and was not handed over is reported, since a repeat is better than a loss.
void IncidentTracker::SetReplaying(bool is_replaying) {
  is_replaying_ = is_replaying;
  for (auto& [number, state] : states_) state.pacing.has_news &= !state.pacing.was_reported;
}

size_t IncidentTracker::CountReported() const {
  return std::ranges::count_if(states_,
                               [](const auto& entry) { return entry.second.pacing.was_reported; });
}

// One that was handed over may have had no alert since.
std::vector<IncidentTracker::Handover> IncidentTracker::Handovers() const {
  std::vector<Handover> all = handovers_;
  for (const auto& [number, state] : states_) {
    if (!state.pacing.was_reported) continue;
    all.push_back({static_cast<uint32_t>(state.subject), state.id,
                   std::chrono::floor<std::chrono::seconds>(state.last)});
  }
  return all;
}

}  // namespace neuropulse
