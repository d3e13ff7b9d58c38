#include "apps/watch/kafka/partition.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/stable_hash.h"
#include "sources/logs/log_time.h"

namespace neuropulse::kafka {
namespace {

constexpr std::string_view kNoteVersion = "neuropulse-2";

uint16_t TagOf(std::string_view sensor) { return StableHash(sensor); }

}  // namespace

// A note that another program left is ignored.
void Partition::Begin(const Commit& taken_over) {
  taken_over_at_ = taken_over.offset;
  std::istringstream words(taken_over.note);
  std::string version;
  if (!(words >> version) || version != kNoteVersion) return;
  uint16_t tag = 0;
  IncidentTracker::Handover handover{};
  for (int64_t last = 0; words >> std::hex >> tag >> handover.subject >> handover.id >> last;) {
    handover.last = std::chrono::seconds(std::clamp<int64_t>(last, 0, 2 * kLongestSeconds));
    handovers_.emplace(tag, handover);
  }
}

void Partition::Reach(int64_t offset) {
  next_ = offset + 1;
  if (!is_rebuilding_ || offset < taken_over_at_) return;
  is_rebuilding_ = false;
  processor_.pipeline().Score();
  for (const auto& [name, known] : sensors_) known.sensor->tracker.SetReplaying(false);
}

Sensor& Partition::SensorFor(std::string_view key) {
  auto found = sensors_.find(key);
  if (found == sensors_.end()) {
    if (sensors_.size() == kMostSensors) {
      const auto idlest = std::ranges::min_element(
          sensors_, {}, [](const auto& entry) { return entry.second.seen_at; });
      metrics_.Drop(Loss::kSensorForgotten, 1, "a message's key must name its sensor");
      processor_.pipeline().Score();
      idlest->second.sensor->tracker.Flush();
      processor_.Close(*idlest->second.sensor);
      sensors_.erase(idlest);
    }
    found =
        sensors_
            .emplace(key, Known{&processor_.pipeline().Open(std::string(key), Pipeline::kAsPushed)})
            .first;
    std::vector<IncidentTracker::Handover> own;
    for (auto [at, end] = handovers_.equal_range(TagOf(key)); at != end; ++at)
      own.push_back(at->second);
    IncidentTracker& tracker = found->second.sensor->tracker;
    tracker.Expect(std::move(own));
    tracker.SetReplaying(is_rebuilding_);
  }
  found->second.seen_at = next_;
  return *found->second.sensor;
}

// Brokers take a note of 4,096 bytes by default. The incidents that were active last come first,
// since they are the most likely to go on.
std::optional<Commit> Partition::Progress() const {
  constexpr size_t kMostBytes = 4000;
  if (is_rebuilding_) return std::nullopt;
  std::multimap<int64_t, std::string> entries;
  for (const auto& [name, known] : sensors_) {
    for (const IncidentTracker::Handover& open : known.sensor->tracker.Handovers())
      entries.emplace(-open.last.count(), fmt::format(" {:x} {:x} {:x} {:x}", TagOf(name),
                                                      open.subject, open.id, open.last.count()));
  }
  Commit commit{next_, std::string(kNoteVersion)};
  for (const auto& [opened, entry] : entries) {
    if (commit.note.size() < kMostBytes) commit.note += entry;
  }
  return commit;
}

void Partition::Flush() {
  processor_.pipeline().Score();
  for (const auto& [name, known] : sensors_) known.sensor->tracker.Flush();
}

void Partition::Close() {
  for (const auto& [name, known] : std::exchange(sensors_, {})) processor_.Close(*known.sensor);
}

}  // namespace neuropulse::kafka
