#pragma once

#include <memory>

#include "service/follow/follower.h"
#include "service/traffic_analyst.h"

namespace neuropulse {

// For a log of flows.
std::shared_ptr<LineReading> MakeLogReading(const Station& station, TrafficAnalyst& analyst);

}  // namespace neuropulse
