#include "incidents/network_explainer.h"

#include <fmt/format.h>

#include <map>

namespace neuropulse {

NetworkExplainer::NetworkExplainer(const std::vector<Feature>& columns, const ModelData& network,
                                   EngineKind kind)
    : model_(network),
      binding_(columns, network.schema.features),
      explainer_(network, kind),
      network_(network, {}) {}

std::vector<Code> NetworkExplainer::Encode(std::span<const float> record) const {
  std::vector<float> values(model_.schema.features.size());
  binding_.Apply(record, values);
  std::vector<Code> codes(values.size());
  model_.encoder.Encode(values, codes);
  return codes;
}

std::vector<NetworkExplainer::Driver> NetworkExplainer::Drivers(std::span<const float> record,
                                                                const TopicOf& topic_of) {
  std::map<std::string_view, Explainer::Group> topics;
  for (size_t i = 0; i < model_.schema.features.size(); ++i) {
    if (const auto topic = topic_of(binding_.origin(i), explainer_.usual(i)))
      topics[*topic].push_back(i);
  }
  if (topics.empty()) return {};
  std::vector<Explainer::Group> groups;
  for (const auto& [topic, group] : topics) groups.push_back(group);
  std::vector<Driver> drivers;
  for (const size_t i : explainer_.GroupDrivers(Encode(record), groups))
    drivers.push_back({binding_.origin(i), &explainer_.usual(i)});
  return drivers;
}

std::vector<Raster> NetworkExplainer::Rasters(std::span<const float> record) {
  network_.Run(Encode(record));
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

}  // namespace neuropulse
