#include "incidents/tracker.h"

#include <algorithm>
#include <utility>

namespace neuropulse {

Tracker::Tracker(std::span<const std::string> classes, std::string_view sensor,
                 Clock::duration repeat, Report report)
    : gatherer_(classes, sensor), repeat_(repeat), report_(std::move(report)) {}

void Tracker::Add(const FlowUpdate& update, std::span<const float> record, const Verdict& verdict) {
  constexpr size_t kRecordsBetweenSamples = 13;
  constexpr size_t kRecordsBetweenSweeps = 1024;
  for (; !held_.empty() && held_.front().until <= update.time(); held_.pop_front()) {
    const auto found = pacings_.find(held_.front().serial);
    if (found != pacings_.end() && !found->second.was_reported()) Settle(found->first);
  }
  latest_ = update.time();
  if (records_ % kRecordsBetweenSamples == 0 || verdict.alert)
    hours_[latest_ / std::chrono::hours(1)] = records_;
  if (++records_ % kRecordsBetweenSweeps == 0) Sweep();
  if (!verdict.alert) return;
  if (const std::optional<Serial> serial = gatherer_.Add(update, record, verdict))
    Notice(*serial, update.time());
}

void Tracker::Notice(Serial serial, Microseconds time) {
  // A backlog passes in a moment, so there the hold also ends by the records' own clock.
  constexpr Microseconds kHoldInBacklog = std::chrono::minutes(1);
  const auto [found, is_new] = pacings_.try_emplace(serial);
  if (is_new && !is_replaying_) Adopt(serial);
  Pacing& pacing = found->second;
  if (!pacing.has_news() && !pacing.was_reported() && held_.size() < kMostOpen)
    held_.push_back({serial, time + kHoldInBacklog});
  pacing.AddNews();
  if (pacings_.size() <= kMostOpen) return;
  ++closed_early_;
  Close({std::ranges::min_element(gatherer_.incidents(), {}, [](const auto& entry) {
           return entry.second.last();
         })->first});
}

void Tracker::Adopt(Serial serial) {
  IncidentState& incident = gatherer_.incidents().at(serial);
  const uint64_t subject = incident.identity().subject;
  const auto found = std::ranges::find_if(handovers_, [&](const Handover& other) {
    return other.subject == static_cast<uint32_t>(subject) &&
           incident.DistanceTo(other.last) <= AlertCorrelator::kSilenceToClose;
  });
  if (found == handovers_.end()) return;
  incident.Name(incident.class_name(), {subject, found->opened});
  pacings_.at(serial).Settle(true);
  handovers_.erase(found);
}

void Tracker::Settle(Serial serial) {
  Pacing& pacing = pacings_.at(serial);
  if (!pacing.has_news() || is_replaying_) return;
  const IncidentState& incident = gatherer_.incidents().at(serial);
  // An echo is judged again with its next alert.
  const bool is_worth_it = pacing.was_reported() || !gatherer_.IsDuplicate(incident);
  if (is_worth_it) report_(incident, pacing.was_reported());
  pacing.Settle(is_worth_it);
}

void Tracker::Close(const std::vector<Serial>& serials) {
  for (const Serial serial : serials) Settle(serial);
  for (const Serial serial : serials) {
    pacings_.erase(serial);
    gatherer_.incidents().erase(serial);
  }
}

// Dates may be wrong, flows are logged late, and routers' clocks differ. So no one record says what
// time it is: an incident is kept while any recent one is of about its time.
bool Tracker::IsCurrent(Microseconds time) const {
  const int64_t hour = time / std::chrono::hours(1);
  const auto near = hours_.lower_bound(hour - 1);
  return near != hours_.end() && near->first <= hour + 1;
}

void Tracker::Sweep() {
  constexpr size_t kRecentRecords = 50'000;
  std::erase_if(hours_, [&](const auto& hour) { return records_ - hour.second > kRecentRecords; });
  std::vector<Serial> over;
  for (const auto& [serial, incident] : gatherer_.incidents()) {
    if (!IsCurrent(incident.last()) &&
        incident.DistanceTo(latest_) > AlertCorrelator::kSilenceToClose)
      over.push_back(serial);
  }
  Close(over);
}

size_t Tracker::Open() const {
  return std::ranges::count_if(gatherer_.incidents(), [&](const auto& entry) {
    return pacings_.at(entry.first).was_reported() &&
           entry.second.DistanceTo(latest_) <= AlertCorrelator::kSilenceToClose;
  });
}

void Tracker::Tick(Clock::time_point now) {
  for (auto& [serial, pacing] : pacings_) {
    if (pacing.IsDue(now, repeat_)) Settle(serial);
  }
  std::erase_if(held_, [&](const Held& held) {
    const auto found = pacings_.find(held.serial);
    return found == pacings_.end() || !found->second.has_news() || found->second.was_reported();
  });
}

void Tracker::Flush() {
  for (const auto& [serial, pacing] : pacings_) Settle(serial);
}

std::vector<Tracker::Handover> Tracker::Handovers() const {
  std::vector<Handover> all;
  for (const auto& [serial, incident] : gatherer_.incidents()) {
    if (!pacings_.at(serial).was_reported()) continue;
    all.push_back({static_cast<uint32_t>(incident.identity().subject), incident.identity().opened,
                   std::chrono::floor<std::chrono::seconds>(incident.last())});
  }
  // One that was handed over may have had no alert since.
  std::ranges::copy_if(handovers_, std::back_inserter(all),
                       [&](const Handover& other) { return IsCurrent(other.last); });
  return all;
}

void Tracker::StartReplay(std::vector<Handover> handovers) {
  handovers_ = std::move(handovers);
  is_replaying_ = true;
}

// What is open and was not handed over is reported, since a repeat is better than a loss.
void Tracker::EndReplay() {
  is_replaying_ = false;
  for (const auto& [serial, pacing] : pacings_) Adopt(serial);
}

}  // namespace neuropulse
