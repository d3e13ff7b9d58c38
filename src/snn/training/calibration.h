#pragma once

#include <span>

#include "snn/model/alert_rule.h"

namespace neuropulse {

// The rule under which a share `budget` of new benign records is expected to raise an alert.
// `benign` is not empty, and each of its records stands for its count of rows.
AlertRule FitAlertRule(std::span<const Evidence> benign, std::span<const float> counts,
                       double budget);

// The threshold of a model of traffic before it is calibrated: an attack is 99% likely.
inline constexpr float kFirstTrafficThreshold = 4.6F;

// For traffic, the score is minus the logarithm of the probability of the benign class, and
// distance adds to it only past the benign rows' own. The threshold is left for incidents to set.
AlertRule ForTraffic(AlertRule fitted, float threshold);

}  // namespace neuropulse
