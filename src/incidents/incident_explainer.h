#pragma once

#include <string>
#include <vector>

#include "incidents/incident_state.h"
#include "snn/inference/engine.h"
#include "snn/inference/integer_network.h"
#include "snn/inference/usual_values.h"

namespace neuropulse {

// Makes a whole incident of a case, on one thread.
class IncidentExplainer {
 public:
  // `model` must outlive the narrator.
  IncidentExplainer(const ModelData& model, EngineKind kind);

  Incident Tell(const IncidentState& gathered);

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
