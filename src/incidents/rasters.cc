#include "incidents/rasters.h"

#include <fmt/format.h>

namespace neuropulse {

std::vector<Raster> RastersOf(const ModelData& model, IntegerNetwork& network,
                              std::span<const Code> codes) {
  network.Run(codes);
  const InputSpikes& input = network.input();
  std::vector<Raster> rasters = {{"encoder", model.encoder.neurons(), {}}};
  for (const size_t neurons : model.settings.spiking.layers)
    rasters.push_back({fmt::format("layer {}", rasters.size()), neurons, {}});
  for (size_t layer = 0; layer < rasters.size(); ++layer) {
    const SpikeBits& spikes = layer == 0 ? input.bits : network.spikes(layer - 1);
    for (size_t step = 0; step < spikes.steps(); ++step) {
      auto& fired = rasters[layer].steps.emplace_back();
      spikes.ForEach(step, [&](size_t i) { fired.push_back(layer == 0 ? input.neurons[i] : i); });
    }
  }
  return rasters;
}

}  // namespace neuropulse
