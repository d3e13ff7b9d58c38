#pragma once

#include <memory>

#include "apps/watch/source.h"
#include "apps/watch/traffic_processor.h"

namespace neuropulse {

std::unique_ptr<Source> OpenNetflow(const ServiceContext& service, TrafficProcessor& processor);

}  // namespace neuropulse
