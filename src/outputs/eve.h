// The EVE events of the service. docs/operations.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "incidents/episodes.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

struct Occasion {
  std::string_view sensor;
  bool is_update = false;
};

std::string ToEve(const Incident& incident, const Occasion& occasion);
std::string ToEve(const Episode& episode, const Occasion& occasion);

}  // namespace neuropulse
