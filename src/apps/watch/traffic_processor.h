#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "apps/watch/flow_log.h"
#include "apps/watch/model_metrics.h"
#include "apps/watch/processor.h"
#include "pipeline/pipeline.h"
#include "sources/flow_merger.h"
#include "sources/logs/pairing.h"
#include "telemetry/content_check.h"

namespace neuropulse {

// Runs the pipeline of `detect`. The site's sources are merged by time into one sensor. Updates
// wait for their turn as they do there, until no source has a backlog.
class TrafficProcessor final : public Processor {
 public:
  TrafficProcessor(const ServiceContext& service, FlowLog& flow_log);

  void SetModel(const Model& model, const AllowList& allow) override;
  void SetIntel(const IntelLists& intel) override;
  void Resume(Store& store) override;
  void Import(const Pages& pages) override;
  void Step() override;
  void Tick(Clock::time_point now) override;
  void Finish() override;
  void Settle() override;
  void Save(const PageSink& sink) override;

  // Returns the number of another input of the site's sensor. Its updates are put in order for at
  // least `gathering`. All come before Resume().
  size_t AddInput(Clock::duration gathering = {});
  void Add(size_t input, FlowUpdate&& update);
  // For an input of an exporter's records. Finish() ends its flows, unless it has a backlog.
  void SetPairing(size_t input, Pairing& pairing) { inputs_[input].pairing = &pairing; }
  // The other inputs wait for one that has a backlog.
  void SetBacklog(size_t input, bool has_backlog) { inputs_[input].has_backlog = has_backlog; }
  // If not, the input is ahead of another, and should not be read.
  bool Wants(size_t input) { return merger().Wants(input) && !IsAhead(input); }
  // For a source that knows that this time has come, although no flow shows it.
  void AdvanceClock(Microseconds time) { site_->clock.AdvanceTo(time); }

  // For Kafka, whose sensors come and go.
  Pipeline& pipeline() { return pipeline_; }
  void Push(Sensor& sensor, FlowUpdate&& update);
  // Has the pairing's flows scored early, and logged with their names when they end.
  void Connect(const Sensor& sensor, Pairing& pairing);
  // What a sensor gets again, to rebuild its hosts, is neither reported nor logged.
  void SetReplaying(Sensor& sensor, bool is_replaying);
  void Close(const Sensor& sensor);

  FlowLog& flow_log() { return flow_log_; }

 private:
  struct SiteInput {
    Pairing* pairing = nullptr;
    bool has_backlog = false;
    std::array<Microseconds, FlowMerger::kLookahead> times{};  // A ring, of its latest updates.
    size_t added = 0;

    Microseconds Reached() const;
  };

  PipelineOptions MakeOptions();
  void ReviewDirections(Clock::time_point now);
  bool IsAhead(size_t input) const;
  bool has_backlog() const { return std::ranges::any_of(inputs_, &SiteInput::has_backlog); }
  FlowMerger& merger();
  Store::StoredIncident Describe(const Sensor& sensor, const IncidentState& state,
                                 IncidentStatus status);

  ServiceContext service_;
  FlowLog& flow_log_;
  Hardware hardware_;
  std::optional<Model> model_;
  std::unique_ptr<ModelMetrics> model_metrics_;
  Pipeline pipeline_;
  Sensor* site_ = nullptr;
  std::optional<FlowMerger> merger_;
  std::vector<SiteInput> inputs_;
  // A finding shows its sensor by its names.
  std::set<const NameJoin*> replaying_;
  std::multimap<const NameJoin*, Pairing*> pairings_;
  ContentCheck check_{"the sources", 1, 1};
  Clock::duration gathering_{};
  Clock::time_point drained_at_;
  Clock::time_point expired_at_;
  Clock::time_point one_way_until_;
  size_t one_way_flows_ = 0;
  size_t unnamed_ = 0;
  size_t evicted_before_ = 0;  // These two are of the sensors that are closed.
  size_t closed_early_before_ = 0;
};

}  // namespace neuropulse
