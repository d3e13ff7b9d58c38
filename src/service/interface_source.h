#pragma once

#include <memory>

#include "service/source.h"
#include "service/traffic_analyst.h"

namespace neuropulse {

std::unique_ptr<Source> OpenInterface(const Station& station, TrafficAnalyst& analyst);

}  // namespace neuropulse
