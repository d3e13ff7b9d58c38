#pragma once

#include <cstdint>

#include "simulate/traffic/site.h"

namespace neuropulse::sim {

// Gives a share of the hosts and servers an IPv6 address too, and moves the flows between them to
// IPv6. The attacks of a class move as a whole or not at all, so that each keeps its parties.
void MakeDualStack(Site& site, uint64_t seed);

}  // namespace neuropulse::sim
