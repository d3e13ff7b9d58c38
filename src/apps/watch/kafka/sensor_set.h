#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "apps/watch/traffic_processor.h"
#include "sources/logs/pairing.h"

namespace neuropulse::kafka {

// The sensors of one shard, by their keys. To rebuild what another worker knew, they first get
// earlier messages again, in silence.
class SensorSet {
 public:
  static constexpr size_t kMostSensors = 256;

  // `note` is what Note() gave to the worker before.
  SensorSet(const ServiceContext& service, TrafficProcessor& processor, const std::string& note);
  SensorSet(const SensorSet&) = delete;
  SensorSet& operator=(const SensorSet&) = delete;

  // A sensor with a key gets its updates in this order, so that every worker comes to the same
  // result. The one without comes from several partitions, so its updates wait to be sorted.
  void Add(std::string_view key, FlowUpdate&& update);
  // Scores all that was added, apart from an exporter's records that wait for others.
  void Settle();
  // Once a second. It settles, and returns the most of Pairing::TicksHeld().
  uint32_t Tick();
  // Ends the flows that more records could join.
  void EndFlows();

  bool is_rebuilding() const { return is_rebuilding_; }
  void EndRebuilding();
  // Lists the incidents that are open, for a commit.
  std::string Note() const;

  // Makes all reports that are waiting.
  void Flush();
  void Close();

 private:
  struct Known {
    Known(TrafficProcessor& processor, Sensor& opened);

    Sensor& sensor;
    Pairing pairing;
    uint64_t seen_at = 0;
  };
  using Sensors = std::map<std::string, Known, std::less<>>;

  Sensors::iterator Open(std::string_view key);

  ServiceContext service_;
  TrafficProcessor& processor_;
  Sensors sensors_;
  std::multimap<uint16_t, IncidentTracker::Handover> handovers_;  // By a hash of the sensor's name.
  uint64_t added_ = 0;
  bool is_rebuilding_ = true;
};

}  // namespace neuropulse::kafka
