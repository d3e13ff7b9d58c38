#pragma once

#include <memory>
#include <string>

#include "apps/watch/follower.h"
#include "apps/watch/traffic_processor.h"

namespace neuropulse {

// For a log of flows.
std::shared_ptr<LineParsing> MakeLogParsing(const ServiceContext& service, const std::string& path,
                                            TrafficProcessor& processor);

}  // namespace neuropulse
