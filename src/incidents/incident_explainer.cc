#include "incidents/incident_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "features/features.h"
#include "incidents/classes.h"
#include "incidents/shares.h"
#include "incidents/wording.h"

namespace neuropulse {
namespace {

std::string AmountText(Unit unit, float value) {
  if (unit == Unit::kSize) return SizeText(value);
  if (unit == Unit::kMilliseconds) return SpanText(value / 1000.0);
  return Rounded(value < 1 ? value : std::round(value)) + (unit == Unit::kPercent ? "%" : "");
}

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

}  // namespace

IncidentExplainer::IncidentExplainer(const ModelData& model, EngineKind kind)
    : model_(model),

      usual_(FindUsualValues(model)),
      engine_(model, kind),
      network_(model, {}) {
  for (const UsualValues& usual : usual_) typical_.push_back(usual.typical);
}

// The strongest feature of each of the strongest topics.
std::vector<size_t> IncidentExplainer::Drivers(std::span<const float> record,
                                               std::span<const Code> codes) {
  constexpr size_t kMost = 3;
  constexpr float kLeastOfTheStrongest = 0.12F;
  struct Topic {
    float share = 0;
    float best_share = 0;
    size_t best = 0;
  };

  const std::vector<float> shares = ShapleyValues(engine_, codes, typical_);
  std::map<std::string_view, Topic> by_name;
  for (size_t i = 0; i < shares.size(); ++i) {
    if (!IsTelling(TrafficFeatures()[i], record[i], usual_[i])) continue;
    // A value outside the usual range is a reason that people can check, so others count less.
    const float share = shares[i] / (usual_[i].includes[codes[i]] ? 3.0F : 1.0F);
    Topic& topic = by_name[TrafficFeatures()[i].topic];
    topic.share += share;
    if (share > topic.best_share) topic = {topic.share, share, i};
  }
  std::vector<Topic> topics;
  for (const auto& [name, topic] : by_name) {
    if (topic.share > 0) topics.push_back(topic);
  }
  std::ranges::stable_sort(topics, std::greater(), &Topic::share);
  std::vector<size_t> drivers;
  for (const Topic& topic : topics) {
    if (drivers.size() < kMost && topic.share >= kLeastOfTheStrongest * topics[0].share)
      drivers.push_back(topic.best);
  }
  return drivers;
}

std::string IncidentExplainer::Phrase(size_t feature, float value) const {
  const auto [name, unit, topic, phrase] = TrafficFeatures()[feature];
  const UsualValues& usual = usual_[feature];
  const std::string amount = AmountText(unit, value);
  const std::string text = fmt::format(fmt::runtime(phrase), amount);
  if (value > usual.high || value < usual.low) {
    const std::string limit = AmountText(unit, std::clamp(value, usual.low, usual.high));
    if (limit != amount)
      return fmt::format("{}; usual is {} {}", text, value > usual.high ? "up to" : "from", limit);
  }
  return std::isnan(usual.median)
             ? text
             : fmt::format("{}; typical is {}", text, AmountText(unit, usual.median));
}

std::vector<Raster> IncidentExplainer::Spikes(std::span<const Code> codes) {
  network_.Run(codes);
  const InputSpikes& input = network_.input();
  std::vector<Raster> rasters = {{"encoder", model_.encoder.neurons(), {}}};
  for (const size_t neurons : model_.settings.spiking.layers)
    rasters.push_back({fmt::format("layer {}", rasters.size()), neurons, {}});
  for (size_t layer = 0; layer < rasters.size(); ++layer) {
    const SpikeBits& spikes = layer == 0 ? input.bits : network_.spikes(layer - 1);
    for (size_t step = 0; step < spikes.steps(); ++step) {
      auto& fired = rasters[layer].steps.emplace_back();
      spikes.ForEach(step, [&](size_t i) { fired.push_back(layer == 0 ? input.neurons[i] : i); });
    }
  }
  return rasters;
}

Incident IncidentExplainer::Tell(const IncidentState& gathered) {
  Incident incident = gathered.Summary();
  if (const KnownClass* known = FindKnownClass(incident.class_name)) {
    incident.technique_id = known->technique_id;
    incident.technique = known->technique;
  }
  const std::span<const float> record = gathered.record();
  std::vector<Code> codes(record.size());
  model_.encoder.Encode(record, codes);
  incident.reasons = {WhatHappened(incident, SecondsBetweenFlows(record))};
  for (const size_t feature : Drivers(record, codes))
    incident.reasons.push_back(Phrase(feature, record[feature]));
  incident.spikes = Spikes(codes);
  return incident;
}

}  // namespace neuropulse
