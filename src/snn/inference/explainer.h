#pragma once

#include <span>
#include <vector>

#include "snn/inference/engine.h"
#include "snn/inference/usual_values.h"

namespace neuropulse {

// Finds the features that drove an alert, on one thread. It resets features to their typical benign
// values, each time the one that lowers the score most, until the alert goes away.
class Explainer {
 public:
  // `model` must outlive the explainer.
  Explainer(const ModelData& model, EngineKind kind);

  // `source` gave the record.
  std::vector<Reason> Explain(std::span<const float> record, const RecordSource& source);

 private:
  // The verdicts with each of `features` reset on its own.
  std::vector<Verdict> TryResets(std::span<const Code> codes, std::span<const size_t> features);
  std::vector<size_t> Drivers(std::vector<Code> codes);

  const ModelData& model_;
  Engine engine_;
  std::vector<UsualValues> usual_;
};

}  // namespace neuropulse
