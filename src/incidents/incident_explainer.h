#pragma once

#include <span>

#include "incidents/network_explainer.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

// Puts the reasons for incidents into words, on one thread.
class IncidentExplainer {
 public:
  // `model` must outlive the explainer. Throws Error if it has a feature that traffic lacks.
  IncidentExplainer(const ModelData& model, EngineKind kind);

  // Fills the reasons and the spikes. `record` is in the order of TrafficFeatures().
  void Explain(Incident& incident, std::span<const float> record);

 private:
  NetworkExplainer network_;
};

}  // namespace neuropulse
