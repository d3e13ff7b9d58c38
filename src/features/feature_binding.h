#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/records.h"

namespace neuropulse {

// Gives a model the features that it names, out of all that are extracted. So a release can add
// features, or categories to one, and a model that was taught before still works.
class FeatureBinding {
 public:
  // Throws Error if the model needs a feature that is not among `extracted`.
  FeatureBinding(const std::vector<Feature>& extracted, const std::vector<Feature>& model);

  // A category that the model does not know becomes kOtherCategory.
  void Apply(std::span<const float> extracted, std::span<float> record) const;

  // The place of one of the model's features among those that are extracted.
  size_t origin(size_t feature) const { return origins_[feature]; }

 private:
  struct Recoding {
    size_t feature;  // The model's.
    std::vector<float> categories;
  };

  std::vector<size_t> origins_;
  std::vector<Recoding> recodings_;
};

}  // namespace neuropulse
