#pragma once

#include "base/records.h"
#include "features/features.h"
#include "snn/model/alert_rule.h"

namespace neuropulse {

// Traffic has a budget of false incidents, which is too small for a model's memory to resolve.
inline AlertPolicy AlertPolicyOf(const Schema& schema) {
  return schema.input == kTableInput ? AlertPolicy::kRarity : AlertPolicy::kCertainty;
}

}  // namespace neuropulse
