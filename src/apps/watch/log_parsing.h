#pragma once

#include <memory>

#include "apps/watch/follower.h"
#include "apps/watch/traffic_processor.h"

namespace neuropulse {

// For a log of flows, or of the events that name them.
std::shared_ptr<LineParsing> MakeLogParsing(const ServiceContext& service, const FollowedLog& log,
                                            TrafficProcessor& processor);

}  // namespace neuropulse
