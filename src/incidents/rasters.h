#pragma once

#include <span>
#include <vector>

#include "neuropulse/incidents.h"
#include "snn/inference/integer_network.h"

namespace neuropulse {

// The spikes of one record in each layer. `network` is the model's, with no exits.
std::vector<Raster> RastersOf(const ModelData& model, IntegerNetwork& network,
                              std::span<const Code> codes);

}  // namespace neuropulse
