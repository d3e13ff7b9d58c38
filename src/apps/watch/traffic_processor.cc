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
    const FlowUpdate& update = finding.update;
    if (update.is_last && update.origin == Origin::kLog && !replaying_.contains(finding.names))
      flow_log_.AddNamed(update.flow);
    if (update.origin != Origin::kOneWay) return;
    for (auto [at, end] = pairings_.equal_range(finding.names); at != end; ++at)
      at->second->TakeName(update.flow);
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
  pipeline_.SetModel(model.data(), model.relations().get(), allow);
  Status& status = service_.metrics.status();
  auto metrics = std::make_unique<ModelMetrics>(model.data(), hardware_, status);
  if (model_metrics_) metrics->Continue(*model_metrics_);
  model_metrics_ = std::move(metrics);
  model_ = model;
  for (const std::string& name : AlertNames(model.data().schema))
    status.incidents.try_emplace(name);
}

void TrafficProcessor::SetIntel(const IntelLists& intel) {
  pipeline_.SetIntel(intel);
  if (intel.size() > 0) service_.metrics.status().incidents.try_emplace(std::string(kIntelClass));
}

size_t TrafficProcessor::AddInput(Clock::duration gathering) {
  gathering_ = std::max(gathering_, gathering);
  inputs_.emplace_back();
  return inputs_.size() - 1;
}

FlowMerger& TrafficProcessor::merger() {
  if (merger_) return *merger_;
  return merger_.emplace([this](FlowUpdate&& update) { Push(*site_, std::move(update)); },
                         inputs_.size());
}

void TrafficProcessor::Add(size_t input, FlowUpdate&& update) {
  SiteInput& own = inputs_[input];
  own.times[own.added++ % own.times.size()] = update.time();
  merger().Add(input, std::move(update));
}

// The median, since one date may be wrong.
Microseconds TrafficProcessor::SiteInput::Reached() const {
  auto sorted = times;
  std::ranges::sort(sorted);
  return sorted[sorted.size() / 2];
}

// A checkpoint empties the merger. Without this, a sparse log would get further ahead with each,
// and its events would be evicted before their flows are read.
bool TrafficProcessor::IsAhead(size_t input) const {
  const Microseconds reached = inputs_[input].Reached();
  return std::ranges::any_of(inputs_, [&](const SiteInput& other) {
    return other.has_backlog && other.Reached() < reached;
  });
}

void TrafficProcessor::Push(Sensor& sensor, FlowUpdate&& update) {
  update.origin == Origin::kEvent
      ? check_.AddOther("they give names, and no flow; add conn.log, or Suricata's flow events")
      : check_.AddUsable();
  pipeline_.Push(sensor, std::move(update));
}

void TrafficProcessor::Connect(const Sensor& sensor, Pairing& pairing) {
  pairings_.emplace(&sensor.names, &pairing);
  pairing.UpdateEarly([this, &sensor](const Flow& flow) {
    if (!replaying_.contains(&sensor.names)) flow_log_.Add(flow, sensor.names);
  });
}

void TrafficProcessor::SetReplaying(Sensor& sensor, bool is_replaying) {
  sensor.tracker.SetReplaying(is_replaying);
  is_replaying ? void(replaying_.insert(&sensor.names)) : void(replaying_.erase(&sensor.names));
}

void TrafficProcessor::Resume(Store& store) {
  if (inputs_.empty()) return;
  site_ = &pipeline_.Resume(service_.settings.sensor, store);
  flow_log_.UseNames(site_->names);
  for (const SiteInput& input : inputs_) {
    if (input.pairing != nullptr) Connect(*site_, *input.pairing);
  }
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
  if (site_ == nullptr) return;
  for (size_t input = 0; input < inputs_.size(); ++input)
    merger().SetIdle(input, !inputs_[input].has_backlog || IsAhead(input));
  merger().Release();
  const Clock::time_point now = Clock::now();
  if (has_backlog() || now - drained_at_ < gathering_) return;
  drained_at_ = now;
  site_->pending.Flush();
  pipeline_.Score();
}

void TrafficProcessor::Close(const Sensor& sensor) {
  pipeline_.Score();
  evicted_before_ += sensor.context.evicted() + sensor.relations.evicted();
  closed_early_before_ += sensor.tracker.closed_early();
  replaying_.erase(&sensor.names);
  pairings_.erase(&sensor.names);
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
  size_t unnamed = 0;
  size_t closed_early = closed_early_before_;
  for (Sensor& sensor : pipeline_.sensors()) {
    sensor.tracker.Tick(now, std::chrono::seconds(service_.settings.repeat));
    status.open_incidents += sensor.tracker.CountReported();
    hosts = std::max(hosts, sensor.context.fill());
    incidents = std::max(incidents,
                         static_cast<double>(sensor.tracker.size()) / IncidentTracker::kMostOpen);
    evicted += sensor.context.evicted() + sensor.relations.evicted();
    unnamed += sensor.names.evicted();
    closed_early += sensor.tracker.closed_early();
  }
  service_.metrics.DropUpTo(Loss::kHostEvicted, evicted);
  service_.metrics.DropUpTo(Loss::kIncidentClosedEarly, closed_early);
  if (unnamed > std::exchange(unnamed_, unnamed))
    service_.metrics.log().WriteSeldom("names", "warning: " + NamesEvictedText(unnamed));
  ReviewDirections(now);
  model_metrics_->Publish();
  check_.Publish(service_.metrics);
}

void TrafficProcessor::ReviewDirections(Clock::time_point now) {
  constexpr auto kLately = std::chrono::minutes(10);
  size_t flows = 0;
  for (const Sensor& sensor : pipeline_.sensors()) flows += sensor.context.one_way_flows();
  if (flows > std::exchange(one_way_flows_, flows)) {
    if (now >= one_way_until_)
      service_.metrics.log().Write(
          "warning: only one direction of the traffic is visible; check the tap, the mirror port "
          "or the exporter");
    one_way_until_ = now + kLately;
  }
  service_.metrics.status().sees_one_direction = now < one_way_until_;
}

// In the middle of a backlog, the updates that wait for their turn go into the store instead.
void TrafficProcessor::Finish() {
  const auto score = [&] {
    Settle();
    if (!has_backlog()) pipeline_.Drain();
  };
  score();  // It names the flows that end next.
  for (const SiteInput& input : inputs_) {
    if (input.pairing != nullptr && !input.has_backlog) input.pairing->Flush();
  }
  score();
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
