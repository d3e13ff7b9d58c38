#pragma once

#include <span>

#include "model/alert_rule.h"

namespace neuropulse {

// The rule under which a share `budget` of new benign records is expected to raise an alert.
// `benign` is not empty, and each of its records stands for its count of rows.
AlertRule FitAlertRule(std::span<const Evidence> benign, std::span<const float> counts,
                       double budget);

}  // namespace neuropulse
