#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "apps/watch/traffic_processor.h"

namespace neuropulse::kafka {

// What is committed for a partition. Its note lists the incidents that are open there.
struct Commit {
  int64_t offset = -1;  // Of the next message.
  std::string note;

  bool operator==(const Commit&) const = default;
};

// The sensors of one partition. To rebuild what another worker knew, they first get earlier
// messages again, in silence. Flows are taken in the order of the partition, so that every worker
// comes to the same result.
class Partition {
 public:
  static constexpr size_t kMostSensors = 256;

  Partition(TrafficProcessor& processor, Metrics& metrics)
      : processor_(processor), metrics_(metrics) {}
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  bool has_begun() const { return taken_over_at_ >= 0; }
  // Messages before `taken_over.offset` are the earlier ones.
  void Begin(const Commit& taken_over);
  // Call it before a message's flows are added.
  void Reach(int64_t offset);
  Sensor& SensorFor(std::string_view key);

  bool is_rebuilding() const { return is_rebuilding_; }
  int64_t next() const { return next_; }
  // Nothing while it is rebuilding. The processor must have scored all that it was given.
  std::optional<Commit> Progress() const;

  // Makes all reports that are waiting.
  void Flush();
  void Close();

 private:
  struct Known {
    Sensor* sensor;
    int64_t seen_at = 0;
  };

  TrafficProcessor& processor_;
  Metrics& metrics_;
  std::map<std::string, Known, std::less<>> sensors_;
  std::multimap<uint16_t, IncidentTracker::Handover> handovers_;  // By a hash of the sensor's name.
  int64_t taken_over_at_ = -1;
  int64_t next_ = -1;
  bool is_rebuilding_ = true;
};

}  // namespace neuropulse::kafka
