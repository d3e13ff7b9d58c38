#include "incidents/incident_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "features/features.h"
#include "incidents/rasters.h"
#include "incidents/wording.h"
#include "io/text.h"

namespace neuropulse {
namespace {

// Categories are in what happened already. That a host does little, or that its flows succeed, may
// drive the network, and is no reason to a person.
bool IsTelling(const TrafficFeature& feature, float value, const UsualValues& usual) {
  if (feature.unit == Unit::kCategory || std::isnan(value)) return false;
  if (feature.unit == Unit::kCount) return value >= 2 && value > usual.median;
  return feature.topic != "failure" || value > usual.median;
}

// "1,000 ports in 23 s, 99% unanswered or refused"
std::string WhatHappened(const Incident& incident, float period) {
  std::string text = Counted(incident.flows, "flow");
  if (incident.suspect.hosts > 1) text += " from " + Estimated(incident.suspect.hosts, "host");
  text += " to " + (incident.ports > 1 ? Estimated(incident.ports, "port")
                                       : ServiceText(incident.protocol, incident.port));
  if (incident.target.hosts > 1) text += " on " + Estimated(incident.target.hosts, "host");
  text += " in " + SpanText(incident.last - incident.first);
  const bool is_one_channel =
      incident.ports == 1 && incident.suspect.hosts == 1 && incident.target.hosts == 1;
  if (is_one_channel && incident.flows > 1 && period >= 1)
    text += ", about one every " + SpanText(period);
  if (incident.packets > 2 * incident.flows) {
    text += fmt::format(", with {} and {}", Counted(incident.packets, "packet"),
                        SizeText(static_cast<double>(incident.ip_bytes)));
  }
  const size_t failed = 100 * incident.failed_flows / std::max<size_t>(incident.flows, 1);
  return failed < 10 ? text : fmt::format("{}; {}% unanswered or refused", text, failed);
}

std::string ReasonText(const TrafficFeature& feature, float value, const UsualValues& usual) {
  const Unit unit = feature.unit;
  const std::string amount = AmountText(unit, value);
  const std::string text = fmt::format(fmt::runtime(feature.phrase), amount);
  if (value > usual.high || value < usual.low) {
    const std::string limit = AmountText(unit, std::clamp(value, usual.low, usual.high));
    if (limit != amount)
      return fmt::format("{}; usual is {} {}", text, value > usual.high ? "up to" : "from", limit);
  }
  return std::isnan(usual.median)
             ? text
             : fmt::format("{}; typical is {}", text, AmountText(unit, usual.median));
}

}  // namespace

IncidentExplainer::IncidentExplainer(const ModelData& model, EngineKind kind)
    : model_(model),
      binding_(TrafficColumns(), model.schema.features),
      explainer_(model, kind),
      network_(model, {}) {}

void IncidentExplainer::Explain(Incident& incident, std::span<const float> record) {
  std::vector<float> values(model_.schema.features.size());
  binding_.Apply(record, values);
  std::map<std::string_view, Explainer::Group> topics;
  for (size_t i = 0; i < values.size(); ++i) {
    const TrafficFeature& feature = TrafficFeatures()[binding_.origin(i)];
    if (IsTelling(feature, values[i], explainer_.usual(i))) topics[feature.topic].push_back(i);
  }
  std::vector<Explainer::Group> groups;
  for (const auto& [topic, group] : topics) groups.push_back(group);
  std::vector<Code> codes(values.size());
  model_.encoder.Encode(values, codes);
  incident.reasons = {WhatHappened(incident, SecondsBetweenFlows(record))};
  for (const size_t i : explainer_.GroupDrivers(codes, groups))
    incident.reasons.push_back(
        ReasonText(TrafficFeatures()[binding_.origin(i)], values[i], explainer_.usual(i)));
  incident.spikes = RastersOf(model_, network_, codes);
}

}  // namespace neuropulse
