// The EVE events of the service. docs/operations.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "incidents/incident_state.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

struct Occasion {
  std::string_view sensor;
  IncidentStatus status = IncidentStatus::kOpened;
};

std::string ToEve(const Incident& incident, const Occasion& occasion);

}  // namespace neuropulse
