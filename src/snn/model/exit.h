#pragma once

#include <cstddef>
#include <vector>

#include "neuropulse/settings.h"
#include "snn/kernels/matrix.h"

namespace neuropulse {

// A linear read-out of the last layer's spike counts, which imitates the full network. Where it is
// sure, its logits stand, and the later steps and the attention do not run.
struct Exit {
  static constexpr float kNeverSure = 1e9F;

  size_t steps = 0;            // That have run before it.
  std::vector<float> weights;  // [neurons, classes]
  std::vector<float> bias;     // [classes]
  float margin = kNeverSure;   // By which its first class must lead its second.

  ConstMatrix Weights() const {
    return {weights.data(), weights.size() / bias.size(), bias.size(), bias.size()};
  }
  bool operator==(const Exit&) const = default;
};

// Exits that no record takes, at the places that the settings give: after half of the steps, and
// after all.
std::vector<Exit> ClosedExits(const Settings& settings, size_t classes);

}  // namespace neuropulse
