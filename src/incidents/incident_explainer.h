#pragma once

#include <span>
#include <vector>

#include "features/feature_binding.h"
#include "neuropulse/incidents.h"
#include "snn/inference/explainer.h"
#include "snn/inference/integer_network.h"

namespace neuropulse {

// Puts the reasons for incidents into words, on one thread.
class IncidentExplainer {
 public:
  // `model` must outlive the explainer. Throws Error if it has a feature that traffic lacks.
  IncidentExplainer(const ModelData& model, EngineKind kind);

  // Fills the reasons and the spikes. `record` is in the order of TrafficFeatures().
  void Explain(Incident& incident, std::span<const float> record);

 private:
  const ModelData& model_;
  FeatureBinding binding_;
  Explainer explainer_;
  IntegerNetwork network_;  // With no exits, so that a raster has all steps.
};

}  // namespace neuropulse
