// Wording that the text and the page of incidents share.
#pragma once

#include <string>
#include <vector>

#include "neuropulse/incidents.h"

namespace neuropulse {

// "Flows: 1,234, from ... to ... Incidents: 2."
std::string Overview(const Findings& findings);
// "Targets: 10.0.0.1, 10.0.0.2", for each side that has several hosts, and few enough to name.
std::vector<std::string> HostLists(const Incident& incident);
std::string ConfidenceText(const Incident& incident);
// "10.0.0.1:50000 > 10.0.0.2 tcp/22"
std::string EndsText(const Flow& flow);

}  // namespace neuropulse
