#pragma once

#include <string>
#include <vector>

#include "alerts/case.h"
#include "engine/explainer.h"

namespace neuropulse {

// Makes a whole incident of a case, on one thread.
class Narrator {
 public:
  // `model` must outlive the narrator.
  explicit Narrator(const ModelData& model);

  Incident Tell(const Case& gathered);

 private:
  std::string Phrase(size_t feature, float value) const;
  std::vector<Raster> Spikes(std::span<const Code> codes);

  const ModelData& model_;
  std::vector<std::string> names_;
  Explainer explainer_;
  Network network_;
};

}  // namespace neuropulse
