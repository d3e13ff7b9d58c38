#pragma once

#include <deque>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "apps/watch/analyst.h"
#include "features/host_context.h"
#include "incidents/tracker.h"

namespace neuropulse {

// All that is known of one network.
struct Sensor {
  std::string name;
  HostContext context;
  Tracker tracker;
  size_t counted_shed = 0;
  size_t counted_closed = 0;
};

// The pipeline of `detect`, for updates in the order in which they come.
class TrafficAnalyst final : public Analyst {
 public:
  explicit TrafficAnalyst(const ServiceContext& service);
  ~TrafficAnalyst() override;

  void SetModel(const Model& model, const AllowList& allow) override;
  void Tick(Clock::time_point now) override;
  void Flush() override;

  Sensor& Open(const std::string& name);
  void Close(const Sensor& sensor);

  void Add(Sensor& sensor, FlowUpdate&& update);
  // For a flow that has ended: logs it, and adds its updates.
  void AddWhole(Sensor& sensor, Flow flow);
  // Takes all that was added as far as the trackers.
  void Score();

 private:
  struct Judge;

  void Take(const FlowUpdate& update, std::span<const float> record, Verdict verdict);
  void Count(Sensor& sensor);

  ServiceContext service_;
  Hardware hardware_;
  std::unique_ptr<Judge> judge_;
  std::list<Sensor> sensors_;
  std::deque<Sensor*> owners_;  // Of the updates that wait for their verdicts.
  std::vector<float> record_;
};

}  // namespace neuropulse
