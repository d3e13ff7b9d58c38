#include "alerts/reasons.h"

#include <fmt/format.h>

#include <cmath>

#include "alerts/classes.h"
#include "alerts/wording.h"
#include "context/features.h"

namespace neuropulse {
namespace {

std::string AmountText(Unit unit, float value) {
  if (unit == Unit::kSize) return SizeText(value);
  if (unit == Unit::kMilliseconds) return SpanText(value / 1000.0);
  return Rounded(value < 1 ? value : std::round(value)) + (unit == Unit::kPercent ? "%" : "");
}

// "1,000 ports in 23 s, 99% unanswered or refused"
std::string WhatHappened(const Incident& incident) {
  std::string text = Counted(incident.flows, "flow");
  if (incident.suspect.hosts > 1) text += " from " + Estimated(incident.suspect.hosts, "host");
  text += " to " + (incident.ports > 1 ? Estimated(incident.ports, "port")
                                       : ServiceText(incident.protocol, incident.port));
  if (incident.target.hosts > 1) text += " on " + Estimated(incident.target.hosts, "host");
  text += " in " + SpanText(incident.last - incident.first);
  if (incident.packets > 2 * incident.flows) {
    text += fmt::format(", with {} and {}", Counted(incident.packets, "packet"),
                        SizeText(static_cast<double>(incident.ip_bytes)));
  }
  const size_t failed = 100 * incident.failed_flows / std::max<size_t>(incident.flows, 1);
  return failed < 10 ? text : fmt::format("{}; {}% unanswered or refused", text, failed);
}

}  // namespace

Narrator::Narrator(const ModelData& model)
    : model_(model),
      names_(AlertNames(model.schema)),
      explainer_(model),
      network_(model.MakeNetwork({.records = 1})) {}

std::string Narrator::Phrase(size_t feature, float value) const {
  const auto [name, unit, phrase] = TrafficFeatures()[feature];
  const UsualValues& usual = explainer_.usual(feature);
  if (unit == Unit::kCategory) {
    return fmt::format(fmt::runtime(phrase),
                       model_.schema.features[feature].categories[static_cast<size_t>(value)]);
  }
  const std::string text = fmt::format(fmt::runtime(phrase), AmountText(unit, value));
  if (value > usual.high)
    return fmt::format("{}; usual is up to {}", text, AmountText(unit, usual.high));
  if (value < usual.low)
    return fmt::format("{}; usual is from {}", text, AmountText(unit, usual.low));
  return std::isnan(usual.median)
             ? text
             : fmt::format("{}; typical is {}", text, AmountText(unit, usual.median));
}

std::vector<Raster> Narrator::Spikes(std::span<const Code> codes) {
  network_.Forward(model_.weights, {codes.data(), 1, codes.size(), codes.size()});
  std::vector<Raster> rasters = {{"encoder", model_.encoder.neurons(), {}}};
  for (const size_t neurons : model_.settings.spiking.layers)
    rasters.push_back({fmt::format("layer {}", rasters.size()), neurons, {}});
  for (size_t layer = 0; layer < rasters.size(); ++layer) {
    const Events& spikes = network_.LastSpikes(layer);
    for (size_t step = 0; step < spikes.steps(); ++step)
      rasters[layer].steps.emplace_back(spikes.At(step).begin(), spikes.At(step).end());
  }
  return rasters;
}

Incident Narrator::Tell(const Case& gathered) {
  Incident incident = gathered.Summary();
  incident.class_name = names_[gathered.class_id()];
  if (const KnownClass* known = FindKnownClass(incident.class_name)) {
    incident.technique_id = known->technique_id;
    incident.technique = known->technique;
  }
  const std::span<const float> record = gathered.record();
  std::vector<Code> codes(record.size());
  model_.encoder.Encode(record, codes);
  incident.reasons = {WhatHappened(incident)};
  for (const size_t feature : explainer_.Drivers(codes)) {
    if (!std::isnan(record[feature])) incident.reasons.push_back(Phrase(feature, record[feature]));
  }
  incident.spikes = Spikes(codes);
  return incident;
}

}  // namespace neuropulse
