#include "apps/watch/traffic_analyst.h"

#include <algorithm>
#include <utility>

#include "apps/watch/model_metrics.h"
#include "base/fail.h"
#include "features/features.h"
#include "incidents/classes.h"
#include "incidents/incident_explainer.h"
#include "outputs/eve.h"
#include "pipeline/batch_scorer.h"

namespace neuropulse {

// All that changes with the model.
struct TrafficAnalyst::Judge {
  Judge(Model given, AllowList rules, TrafficAnalyst& analyst)
      : model(std::move(given)),
        allow(std::move(rules)),
        scorer(model.data(), {.threads = analyst.service_.settings.threads},
               [&analyst](const FlowUpdate& update, auto record, const Verdict& verdict) {
                 analyst.Take(update, record, verdict);
               }),
        vitals(model.data(), analyst.hardware_, analyst.service_.metrics.status()) {}

  Model model;
  AllowList allow;
  std::vector<std::string> names = AlertNames(model.data().schema);
  IncidentExplainer narrator{model.data(), EngineKind::kFast};
  BatchScorer scorer;
  ModelMetrics vitals;
};

TrafficAnalyst::TrafficAnalyst(const ServiceContext& service)
    : service_(service),
      hardware_(LoadHardware(service.settings.hardware)),
      record_(TrafficFeatures().size()) {}

TrafficAnalyst::~TrafficAnalyst() = default;

void TrafficAnalyst::SetModel(const Model& model, const AllowList& allow) {
  if (!model.is_traffic()) Fail("the model was trained on a table, so it cannot score traffic");
  allow.CheckClasses(AlertNames(model.data().schema));
  auto judge = std::make_unique<Judge>(model, allow, *this);
  if (judge_) {
    Score();
    judge->vitals.Continue(judge_->vitals);
  }
  judge_ = std::move(judge);
  for (Sensor& sensor : sensors_) sensor.tracker.SetClasses(judge_->names);
  for (const std::string& name : judge_->names)
    service_.metrics.status().incidents.try_emplace(name);
}

Sensor& TrafficAnalyst::Open(const std::string& name) {
  const auto report = [this, name](const IncidentState& gathered, bool is_update) {
    Incident incident = gathered.Summary();
    judge_->narrator.Explain(incident, gathered.record());
    service_.outbox.AddReport(incident.class_name, is_update,
                              {ToEve(incident, {name, is_update}), incident.id});
  };
  sensors_.push_back(
      {name, HostContext(service_.settings.hosts),
       Tracker(judge_->names, name, std::chrono::seconds(service_.settings.repeat), report)});
  return sensors_.back();
}

void TrafficAnalyst::Close(const Sensor& sensor) {
  Score();
  const auto found =
      std::ranges::find(sensors_, &sensor, [](const Sensor& other) { return &other; });
  Count(*found);
  sensors_.erase(found);
}

void TrafficAnalyst::Add(Sensor& sensor, FlowUpdate&& update) {
  SettleDirection(update);
  ExtractFeatures(sensor.context.Add(update), record_);
  owners_.push_back(&sensor);
  judge_->scorer.Add(std::move(update), record_);
}

void TrafficAnalyst::AddWhole(Sensor& sensor, Flow flow) {
  service_.outbox.AddFlow(flow);
  Spread({std::move(flow)}, [&](FlowUpdate&& update) { Add(sensor, std::move(update)); });
}

void TrafficAnalyst::Take(const FlowUpdate& update, std::span<const float> record,
                          Verdict verdict) {
  verdict.alert = verdict.alert &&
                  !judge_->allow.Allows(update.source().address, judge_->names[verdict.class_id],
                                        update.target().address);
  judge_->vitals.Add(record, verdict);
  owners_.front()->tracker.Add(update, record, verdict);
  owners_.pop_front();
}

void TrafficAnalyst::Score() { judge_->scorer.Flush(); }

void TrafficAnalyst::Count(Sensor& sensor) {
  const size_t shed = sensor.context.shed();
  const size_t closed = sensor.tracker.closed_early();
  service_.metrics.Drop(Loss::kHostEvicted, shed - std::exchange(sensor.counted_shed, shed));
  service_.metrics.Drop(Loss::kIncidentClosedEarly,
                        closed - std::exchange(sensor.counted_closed, closed));
}

void TrafficAnalyst::Tick(Clock::time_point now) {
  Score();
  Status& status = service_.metrics.status();
  status.sensors = sensors_.size();
  status.open_incidents = 0;
  double& hosts = status.fill["hosts"] = 0;
  double& incidents = status.fill["incidents"] = 0;
  for (Sensor& sensor : sensors_) {
    sensor.tracker.Tick(now);
    Count(sensor);
    status.open_incidents += sensor.tracker.Open();
    hosts = std::max(hosts, sensor.context.fill());
    incidents =
        std::max(incidents, static_cast<double>(sensor.tracker.size()) / Tracker::kMostOpen);
  }
  judge_->vitals.Publish();
}

void TrafficAnalyst::Flush() {
  Score();
  for (Sensor& sensor : sensors_) sensor.tracker.Flush();
}

}  // namespace neuropulse
