#pragma once

#include <string>
#include <vector>

#include "alerts/case.h"
#include "engine/engine.h"
#include "engine/usual_values.h"

namespace neuropulse {

// Makes a whole incident of a case, on one thread.
class Narrator {
 public:
  // `model` must outlive the narrator.
  explicit Narrator(const ModelData& model);

  Incident Tell(const Case& gathered);

 private:
  std::vector<size_t> Drivers(std::span<const float> record, std::span<const Code> codes);
  std::string Phrase(size_t feature, float value) const;
  std::vector<Raster> Spikes(std::span<const Code> codes);

  const ModelData& model_;
  std::vector<std::string> names_;
  std::vector<UsualValues> usual_;
  Engine engine_;
  Network network_;
};

}  // namespace neuropulse
