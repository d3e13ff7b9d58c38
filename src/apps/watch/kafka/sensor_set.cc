#include "apps/watch/kafka/sensor_set.h"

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

SensorSet::Known::Known(TrafficProcessor& processor, Sensor& opened)
    : sensor(opened), pairing([&processor, &opened](FlowUpdate&& update) {
        processor.Push(opened, std::move(update));
      }) {
  processor.Connect(sensor, pairing);
}

// A note that another program left is ignored.
SensorSet::SensorSet(const ServiceContext& service, TrafficProcessor& processor,
                     const std::string& note)
    : service_(service), processor_(processor) {
  std::istringstream words(note);
  std::string version;
  if (!(words >> version) || version != kNoteVersion) return;
  uint16_t tag = 0;
  IncidentTracker::Handover handover{};
  for (int64_t last = 0; words >> std::hex >> tag >> handover.subject >> handover.id >> last;) {
    handover.last = std::chrono::seconds(std::clamp<int64_t>(last, 0, 2 * kLongestSeconds));
    handovers_.emplace(tag, handover);
  }
}

void SensorSet::Add(std::string_view key, FlowUpdate&& update) {
  auto found = sensors_.find(key);
  if (found == sensors_.end()) found = Open(key);
  found->second.seen_at = ++added_;
  found->second.pairing.Add(std::move(update));
}

SensorSet::Sensors::iterator SensorSet::Open(std::string_view key) {
  if (sensors_.size() == kMostSensors) {
    const auto idlest = std::ranges::min_element(
        sensors_, {}, [](const auto& entry) { return entry.second.seen_at; });
    service_.metrics.Drop(Loss::kSensorForgotten, 1, "a message's key must name its sensor");
    Settle();
    idlest->second.pairing.Flush();
    Settle();
    idlest->second.sensor.tracker.Flush();
    processor_.Close(idlest->second.sensor);
    sensors_.erase(idlest);
  }
  Sensor& sensor = key.empty()
                       ? processor_.pipeline().Open(service_.settings.sensor, Pipeline::kByTime)
                       : processor_.pipeline().Open(std::string(key), Pipeline::kAsPushed);
  std::vector<IncidentTracker::Handover> own;
  for (auto [at, end] = handovers_.equal_range(TagOf(sensor.name)); at != end; ++at)
    own.push_back(at->second);
  sensor.tracker.Expect(std::move(own));
  processor_.SetReplaying(sensor, is_rebuilding_);
  const auto opened = sensors_.try_emplace(std::string(key), processor_, sensor).first;
  for (auto& [name, known] : sensors_) known.pairing.ShareRoom(sensors_.size());
  return opened;
}

void SensorSet::Settle() {
  for (auto& [key, known] : sensors_) known.sensor.pending.Flush();
  processor_.pipeline().Score();
}

uint32_t SensorSet::Tick() {
  uint32_t held = 0;
  for (auto& [key, known] : sensors_) {
    known.pairing.Tick();
    held = std::max(held, known.pairing.TicksHeld());
  }
  Settle();
  return held;
}

void SensorSet::EndFlows() {
  for (auto& [key, known] : sensors_) known.pairing.Release();
  Settle();  // It names them.
  for (auto& [key, known] : sensors_) known.pairing.Flush();
}

void SensorSet::EndRebuilding() {
  for (auto& [key, known] : sensors_) known.pairing.MarkAsEnded();
  Settle();
  is_rebuilding_ = false;
  for (auto& [key, known] : sensors_) processor_.SetReplaying(known.sensor, false);
}

// Brokers take a note of 4,096 bytes by default. The incidents that were active last come first,
// since they are the most likely to go on.
std::string SensorSet::Note() const {
  constexpr size_t kMostBytes = 4000;
  std::multimap<int64_t, std::string> entries;
  const auto add = [&](uint16_t tag, const IncidentTracker::Handover& open) {
    entries.emplace(-open.last.count(), fmt::format(" {:x} {:x} {:x} {:x}", tag, open.subject,
                                                    open.id, open.last.count()));
  };
  auto unclaimed = handovers_;  // Their sensors have had no message since.
  for (const auto& [key, known] : sensors_) {
    const uint16_t tag = TagOf(known.sensor.name);
    unclaimed.erase(tag);
    for (const IncidentTracker::Handover& open : known.sensor.tracker.Handovers()) add(tag, open);
  }
  for (const auto& [tag, open] : unclaimed) add(tag, open);
  std::string note(kNoteVersion);
  for (const auto& [opened, entry] : entries) {
    if (note.size() < kMostBytes) note += entry;
  }
  return note;
}

void SensorSet::Flush() {
  Settle();
  for (auto& [key, known] : sensors_) known.sensor.tracker.Flush();
}

void SensorSet::Close() {
  for (auto& [key, known] : sensors_) processor_.Close(known.sensor);
  sensors_.clear();
}

}  // namespace neuropulse::kafka
