#pragma once

#include <span>
#include <string>
#include <vector>

#include "incidents/network_explainer.h"
#include "neuropulse/incidents.h"
#include "relations/relation_judge.h"

namespace neuropulse {

// Puts verdicts on relations into words that a person can check in the traffic, on one thread.
class RelationExplainer {
 public:
  // `network` must outlive the explainer.
  RelationExplainer(const ModelData& network, EngineKind kind);

  // What the host did, who else does, and then what drove the network.
  std::vector<std::string> Reasons(const RelationFinding& finding);

  // Fills the reasons and the spikes, or adds to those of the incident's flows. The first relation
  // with the incident's target leads.
  void Explain(Incident& incident, std::span<const RelationFinding> relations);

 private:
  NetworkExplainer network_;
};

}  // namespace neuropulse
