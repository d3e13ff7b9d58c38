#pragma once

#include <span>
#include <vector>

#include "snn/inference/engine.h"
#include "snn/inference/usual_values.h"

namespace neuropulse {

// Finds the features that drove an alert, on one thread, by how the verdict changes when features
// take their typical benign values. docs/alerts.md says why it has two searches.
class Explainer {
 public:
  using Group = std::vector<size_t>;  // Features that say much the same.

  // `model` must outlive the explainer.
  Explainer(const ModelData& model, EngineKind kind);

  // The few features whose reset ends the alert, in words. `source` gave the record.
  std::vector<Reason> Explain(std::span<const float> record, const RecordSource& source);

  // The strongest feature of each of the strongest groups, by Shapley values. A feature that is in
  // no group is never named. This costs several times as much as Explain, and also finds causes
  // that stand in for each other.
  std::vector<size_t> GroupDrivers(std::span<const Code> codes, std::span<const Group> groups);

  const UsualValues& usual(size_t feature) const { return usual_[feature]; }

 private:
  std::vector<size_t> UntypicalFeatures(std::span<const Code> codes) const;
  std::vector<Verdict> Score(std::span<const Code> records);
  std::vector<size_t> GreedyDrivers(std::vector<Code> codes);
  std::vector<float> ShapleyValues(std::span<const Code> codes);

  const ModelData& model_;
  Engine engine_;
  std::vector<UsualValues> usual_;
};

}  // namespace neuropulse
