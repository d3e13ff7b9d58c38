#include "snn/continual/method.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"

namespace neuropulse {
namespace {

// `experiments.strengths` chose the strengths.
constexpr std::array<Method, kLearningMethods.size()> kMethods = {{
    {kLearningMethods[0], true, &Importance::hebbian, 0.01},
    {kLearningMethods[1], true},
    {kLearningMethods[2], false, &Importance::hebbian, 10},
    {kLearningMethods[3], false, &Importance::fisher, 3000},
    {kLearningMethods[4], false, &Importance::path, 100},
    {kLearningMethods[5], false},
}};

}  // namespace

Method ChooseMethod(const LearnOptions& options) {
  constexpr double kHighestStrength = 1e9;
  const auto* const found = std::ranges::find(kMethods, options.method, &Method::name);
  if (found == kMethods.end()) {
    Fail("there is no method '{}'; choose from {}", options.method,
         fmt::join(kLearningMethods, ", "));
  }
  Method method = *found;
  if (!options.strength) return method;
  if (method.importance == nullptr) Fail("the method {} has no strength to set", method.name);
  method.strength = *options.strength;
  if (method.strength >= 0 && method.strength <= kHighestStrength) return method;
  Fail("a strength is a number from 0 to {:g}", kHighestStrength);
}

void Protect(const Method& method, const ModelData& model, Optimizer& optimizer) {
  if (method.importance == nullptr) return;
  const Floats& importance = model.importance.*method.importance;
  const double protection =
      method.importance == &Importance::hebbian ? model.settings.learning.protection : 0;
  Floats stiffness;
  Floats plasticity;
  for (const float omega : importance) {
    stiffness.push_back(static_cast<float>(method.strength * omega));  // Eq. 15
    plasticity.push_back(static_cast<float>(1 - protection * omega));  // Eq. 16
  }
  optimizer.Anchor(std::move(stiffness), std::move(plasticity));
}

}  // namespace neuropulse
