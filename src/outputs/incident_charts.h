// The drawings of the page of incidents, as SVG.
#pragma once

#include <string>
#include <string_view>

#include "neuropulse/incidents.h"

namespace neuropulse {

// The CSS class that gives an incident its colour.
std::string_view HueOf(const Incident& incident);

// A bar for each incident, which links to #incident-N.
std::string TimelineSvg(const Findings& findings);

std::string RasterSvg(const std::vector<Raster>& layers);

}  // namespace neuropulse
