#pragma once

#include <string>

#include "telemetry/metrics.h"

namespace neuropulse {

std::string ToPrometheus(const Status& status);
std::string ToHealthJson(const Status& status);

}  // namespace neuropulse
