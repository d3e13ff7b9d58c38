#include "incidents/incident_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "features/features.h"
#include "incidents/wording.h"
#include "io/text.h"

namespace neuropulse {
namespace {

// The feature is the median of the last few gaps, which says little of bursts or of many channels.
bool HasPeriod(const Incident& incident, float period) {
  return incident.ports == 1 && incident.suspect.hosts == 1 && incident.target.hosts == 1 &&
         FitsInterval(period, incident.flows, incident.last - incident.first);
}

// Categories are in what happened already. That a host does little, or that its flows succeed, may
// drive the network, and is no reason to a person.
bool IsTelling(const TrafficFeature& feature, float value, const UsualValues& usual) {
  if (feature.unit == Unit::kCategory || std::isnan(value)) return false;
  if (feature.unit == Unit::kCount) return value >= 2 && value > usual.median;
  return (feature.topic != "failure" && feature.topic != "share") || value > usual.median;
}

// "1,000 ports in 23 s, 99% unanswered or refused"
std::string WhatHappened(const Incident& incident, float period) {
  std::string text = Counted(incident.flows, "flow");
  if (incident.suspect.hosts > 1) text += " from " + Estimated(incident.suspect.hosts, "host");
  text += " to " + (incident.ports > 1 ? Estimated(incident.ports, "port")
                                       : ServiceText(incident.protocol, incident.port));
  if (incident.target.hosts > 1) text += " on " + Estimated(incident.target.hosts, "host");
  text += " in " + SpanText(incident.last - incident.first);
  if (HasPeriod(incident, period) && period >= 1) text += ", about one every " + SpanText(period);
  if (incident.packets > 2 * incident.flows) {
    text += fmt::format(", with {} and {}", Counted(incident.packets, "packet"),
                        SizeText(static_cast<double>(incident.ip_bytes)));
  }
  const size_t failed = 100 * incident.failed_flows / std::max<size_t>(incident.flows, 1);
  return failed < 10 ? text : fmt::format("{}; {}% unanswered or refused", text, failed);
}

// What such a feature counts fades with age, so nobody could count it again exactly.
bool IsDecayedSum(const TrafficFeature& feature) {
  const std::string_view name = feature.name;
  return feature.unit == Unit::kCount &&
         (name.ends_with("_10s") || name.ends_with("_5m") || name.ends_with("_2h"));
}

// Two digits. Those of a large count are rounded down, so that it stays within the totals.
std::string RoughCount(float value) {
  const double whole = std::round(value);
  const double unit = std::pow(10.0, std::max(0.0, std::floor(std::log10(whole)) - 1));
  return "about " + Rounded(std::floor(whole / unit) * unit);
}

std::string ReasonText(const TrafficFeature& feature, float value, const UsualValues& usual) {
  const Unit unit = feature.unit;
  const std::string amount = AmountText(unit, value);
  std::string text = PhraseText(feature.phrase, IsDecayedSum(feature) ? RoughCount(value) : amount);
  if (std::isnan(usual.median)) return text;
  const std::string limit = AmountText(unit, std::clamp(value, usual.low, usual.high));
  if (limit != amount) {
    return fmt::format("{}; in training traffic, usually {} {}", text,
                       value > usual.high ? "up to" : "at least", limit);
  }
  const std::string median = AmountText(unit, usual.median);
  return median == amount ? text
                          : fmt::format("{}; in training traffic, typically {}", text, median);
}

}  // namespace

IncidentExplainer::IncidentExplainer(const ModelData& model, EngineKind kind)
    : network_(TrafficColumns(), model, kind) {}

void IncidentExplainer::Explain(Incident& incident, std::span<const float> record) {
  const float period = SecondsBetweenFlows(record);
  const auto topic_of = [&](size_t i, const UsualValues& usual) {
    const TrafficFeature& feature = TrafficFeatures()[i];
    const bool is_named = IsTelling(feature, record[i], usual) &&
                          (feature.topic != "period" || HasPeriod(incident, period));
    return is_named ? std::optional(feature.topic) : std::nullopt;
  };
  incident.reasons = {WhatHappened(incident, period)};
  for (const auto [i, usual] : network_.Drivers(record, topic_of))
    incident.reasons.push_back(ReasonText(TrafficFeatures()[i], record[i], *usual));
  incident.spikes = network_.Rasters(record);
}

}  // namespace neuropulse
