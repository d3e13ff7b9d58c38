#pragma once

#include <memory>

#include "apps/watch/source.h"
#include "apps/watch/traffic_analyst.h"

namespace neuropulse {

std::unique_ptr<Source> OpenInterface(const ServiceContext& service, TrafficAnalyst& analyst);

}  // namespace neuropulse
