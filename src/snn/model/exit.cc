#include "snn/model/exit.h"

namespace neuropulse {

std::vector<Exit> ClosedExits(const Settings& settings, size_t classes) {
  std::vector<Exit> exits;
  for (const size_t steps : {settings.encoder.steps / 2, settings.encoder.steps}) {
    if (steps == 0 || settings.exits.disagreement == 0) continue;
    exits.push_back({steps, std::vector<float>(settings.spiking.layers.back() * classes),
                     std::vector<float>(classes)});
  }
  return exits;
}

}  // namespace neuropulse
