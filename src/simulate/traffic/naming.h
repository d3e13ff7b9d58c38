#pragma once

#include <cstdint>
#include <span>

#include "simulate/traffic/site.h"

namespace neuropulse::sim {

// Gives flows their lookups, handshakes and requests, as far as their bytes have room. It changes
// nothing else in them. The flows are in the order in which the actors made them, so a connection
// comes right after its lookup. If a flow has events or a name already, it and the other flows to
// that server stay as they are, unless they are lookups.
void GiveNames(std::span<LabelledFlow> flows, uint64_t seed);

// Gives the parties of the attacks the names that their flows show.
void NameParties(Site& site);

}  // namespace neuropulse::sim
