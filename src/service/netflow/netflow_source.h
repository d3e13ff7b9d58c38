#pragma once

#include <memory>

#include "service/source.h"
#include "service/traffic_analyst.h"

namespace neuropulse {

std::unique_ptr<Source> OpenNetflow(const Station& station, TrafficAnalyst& analyst);

}  // namespace neuropulse
