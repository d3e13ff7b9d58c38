#include "apps/watch/traffic_processor.h"

#include <algorithm>
#include <utility>

#include "incidents/classes.h"
#include "pipeline/checkpoint.h"

namespace neuropulse {

TrafficProcessor::TrafficProcessor(const ServiceContext& service, FlowLog& flow_log)
    : service_(service),
      flow_log_(flow_log),
      hardware_(LoadHardware(service.settings.hardware)),
      pipeline_(MakeOptions()) {}

PipelineOptions TrafficProcessor::MakeOptions() {
  PipelineOptions options;
  options.run.threads = service_.settings.threads;
  options.home = service_.settings.ParseHome();
  options.memory = service_.settings.ParseMemory();
  options.unconfirmed_hosts = service_.settings.hosts;
  options.on_record = [this](const Finding& finding, std::span<const float> record) {
    model_metrics_->Add(record, finding.verdict);
  };
  options.on_incident = [this](const Sensor& sensor, const IncidentState& state,
                               IncidentStatus status) {
    service_.outbox.Report(Describe(sensor, state, status));
  };
  return options;
}

Store::StoredIncident TrafficProcessor::Describe(const Sensor& sensor, const IncidentState& state,
                                                 IncidentStatus status) {
  return {sensor.name, pipeline_.Describe(state), state.samples, state.subject, status};
}

void TrafficProcessor::SetModel(const Model& model, const AllowList& allow) {
  pipeline_.SetModel(model.data(), allow);
  Status& status = service_.metrics.status();
  auto metrics = std::make_unique<ModelMetrics>(model.data(), hardware_, status);
  if (model_metrics_) metrics->Continue(*model_metrics_);
  model_metrics_ = std::move(metrics);
  model_ = model;
  for (const std::string& name : AlertNames(model.data().schema))
    status.incidents.try_emplace(name);
}

size_t TrafficProcessor::AddInput(Clock::duration gathering) {
  gathering_ = std::max(gathering_, gathering);
  has_backlog_.push_back(false);
  return has_backlog_.size() - 1;
}

FlowMerger& TrafficProcessor::merger() {
  if (merger_) return *merger_;
  const auto push = [this](FlowUpdate&& update) {
    if (update.origin == Origin::kLog) flow_log_.Add(update.flow);
    pipeline_.Push(*site_, std::move(update));
  };
  return merger_.emplace(push, has_backlog_.size());
}

void TrafficProcessor::Resume(Store& store) {
  if (!has_backlog_.empty()) site_ = &pipeline_.Resume(service_.settings.sensor, store);
}

// Two contexts have different seeds for their hashes, so only incidents can join an existing one.
void TrafficProcessor::Import(const Pages& pages) {
  const bool is_new = site_->clock.now() == Microseconds();
  for (const auto& [name, page] : pages)
    is_new ? LoadPage(name, page, *site_) : LoadPage(name, page, site_->tracker);
  for (const auto& [number, state] : site_->tracker.states()) {
    if (state.pacing.was_reported)
      service_.outbox.Remember(Describe(*site_, state, IncidentStatus::kOpened));
  }
}

void TrafficProcessor::Step() {
  for (size_t input = 0; input < has_backlog_.size(); ++input)
    merger().SetIdle(input, !has_backlog_[input]);
  merger().Release();
  const Clock::time_point now = Clock::now();
  if (std::ranges::count(has_backlog_, true) > 0 || now - drained_at_ < gathering_) return;
  drained_at_ = now;
  pipeline_.Drain();
}

void TrafficProcessor::Close(const Sensor& sensor) {
  pipeline_.Score();
  evicted_before_ += sensor.context.evicted();
  closed_early_before_ += sensor.tracker.closed_early();
  pipeline_.Close(sensor);
}

void TrafficProcessor::Tick(Clock::time_point now) {
  constexpr auto kBetweenExpiries = std::chrono::seconds(3);
  pipeline_.Score();
  if (now - expired_at_ >= kBetweenExpiries) {
    expired_at_ = now;
    pipeline_.Expire();
  }
  Status& status = service_.metrics.status();
  status.sensors = pipeline_.sensors().size();
  status.open_incidents = 0;
  double& hosts = status.fill["hosts"] = 0;
  double& incidents = status.fill["incidents"] = 0;
  size_t evicted = evicted_before_;
  size_t closed_early = closed_early_before_;
  for (Sensor& sensor : pipeline_.sensors()) {
    sensor.tracker.Tick(now, std::chrono::seconds(service_.settings.repeat));
    status.open_incidents += sensor.tracker.CountReported();
    hosts = std::max(hosts, sensor.context.fill());
    incidents = std::max(incidents,
                         static_cast<double>(sensor.tracker.size()) / IncidentTracker::kMostOpen);
    evicted += sensor.context.evicted();
    closed_early += sensor.tracker.closed_early();
  }
  service_.metrics.DropUpTo(Loss::kHostEvicted, evicted);
  service_.metrics.DropUpTo(Loss::kIncidentClosedEarly, closed_early);
  model_metrics_->Publish();
}

// In the middle of a backlog, the updates that wait for their turn go into the store instead.
void TrafficProcessor::Finish() {
  Settle();
  if (std::ranges::count(has_backlog_, true) == 0) pipeline_.Drain();
  for (Sensor& sensor : pipeline_.sensors()) {
    sensor.tracker.Expire(sensor.clock.now());
    sensor.tracker.Flush();
  }
}

void TrafficProcessor::Settle() {
  merger().Flush();
  pipeline_.Score();
}

void TrafficProcessor::Save(const PageSink& sink) {
  if (site_ != nullptr) SavePages(*site_, sink);
}

}  // namespace neuropulse
