#pragma once

#include <string>
#include <vector>

#include "snn/model/model_data.h"

namespace neuropulse {

// What one feature looks like in benign records.
struct UsualValues {
  Code typical = kMissingCode;  // The median, or the most common category.
  std::vector<bool> includes;   // For each code.
  std::string text = "missing";
  std::string typical_text = "missing";
  float low = kMissing;  // These three are of a number.
  float median = kMissing;
  float high = kMissing;
};

// From the benign rows in the model's memory: the range from the 5th to the 95th percentile, or the
// most common categories that make up nine rows in ten.
std::vector<UsualValues> FindUsualValues(const ModelData& model);

}  // namespace neuropulse
