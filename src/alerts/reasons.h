#pragma once

#include <string>
#include <vector>

#include "alerts/case.h"
#include "engine/engine.h"
#include "engine/integer_network.h"
#include "engine/usual_values.h"

namespace neuropulse {

// Makes a whole incident of a case, on one thread.
class Narrator {
 public:
  // `model` must outlive the narrator.
  Narrator(const ModelData& model, EngineKind kind);

  Incident Tell(const Case& gathered);

 private:
  std::vector<size_t> Drivers(std::span<const float> record, std::span<const Code> codes);
  std::string Phrase(size_t feature, float value) const;
  std::vector<Raster> Spikes(std::span<const Code> codes);

  const ModelData& model_;
  std::vector<UsualValues> usual_;
  std::vector<Code> typical_;
  Engine engine_;
  IntegerNetwork network_;  // With no exits, so that a raster has all steps.
};

}  // namespace neuropulse
