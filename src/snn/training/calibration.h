#pragma once

#include <span>

#include "snn/model/alert_rule.h"

namespace neuropulse {

// The rule under which a share `budget` of new benign records is expected to raise an alert.
// `benign` is not empty, and each of its records stands for its count of rows.
AlertRule FitAlertRule(std::span<const Evidence> benign, std::span<const float> counts,
                       double budget);

// The threshold of the policy kCertainty before a calibration: an attack is 99% likely.
inline constexpr float kFirstCertaintyThreshold = 4.6F;

// The rule of the policy kCertainty. Distance adds to its score only past the benign rows' own.
// It keeps the threshold of `before`, and ignores distance if that did.
AlertRule CertaintyRule(AlertRule fitted, const AlertRule& before);

}  // namespace neuropulse
