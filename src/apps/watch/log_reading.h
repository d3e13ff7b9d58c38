#pragma once

#include <memory>

#include "apps/watch/follower.h"
#include "apps/watch/traffic_analyst.h"

namespace neuropulse {

// For a log of flows.
std::shared_ptr<LineReading> MakeLogReading(const ServiceContext& service, TrafficAnalyst& analyst);

}  // namespace neuropulse
