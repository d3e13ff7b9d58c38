#include "features/feature_binding.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "io/text.h"

namespace neuropulse {

FeatureBinding::FeatureBinding(const std::vector<Feature>& extracted,
                               const std::vector<Feature>& model) {
  for (const Feature& wanted : model) {
    const auto found = std::ranges::find(extracted, wanted.name, &Feature::name);
    if (found == extracted.end() || found->categorical != wanted.categorical)
      Fail("the model needs the feature {}, which this release does not have", Quoted(wanted.name));
    origins_.push_back(found - extracted.begin());
    if (found->categories == wanted.categories) continue;
    Recoding& recoding = recodings_.emplace_back(origins_.size() - 1);
    for (const std::string& category : found->categories) {
      const auto known = std::ranges::find(wanted.categories, category);
      recoding.categories.push_back(known == wanted.categories.end()
                                        ? kOtherCategory
                                        : static_cast<float>(known - wanted.categories.begin()));
    }
  }
}

void FeatureBinding::Apply(std::span<const float> extracted, std::span<float> record) const {
  for (size_t i = 0; i < origins_.size(); ++i) record[i] = extracted[origins_[i]];
  for (const auto& [feature, categories] : recodings_) {
    if (!std::isnan(record[feature]))
      record[feature] = categories[static_cast<size_t>(record[feature])];
  }
}

}  // namespace neuropulse
