// What a pipeline knows, as pages of the store's context.
#pragma once

#include <string>
#include <vector>

#include "base/columns.h"
#include "pipeline/sensor.h"

namespace neuropulse {

void SavePages(const IncidentTracker& tracker, const PageSink& sink);
// The pipeline must have scored all that it has released.
void SavePages(const Sensor& sensor, const PageSink& sink);

// These pass over a page that is not theirs, and throw Error for one that is damaged.
void LoadPage(const std::string& name, const Columns& page, IncidentTracker& tracker);
void LoadPage(const std::string& name, const Columns& page, Sensor& sensor);
void LoadPageWithoutIncidents(const std::string& name, const Columns& page, Sensor& sensor);

// Patterns for the pages that it takes to judge relations and name their hosts, in their order.
std::vector<std::string> RelationPages();

}  // namespace neuropulse
