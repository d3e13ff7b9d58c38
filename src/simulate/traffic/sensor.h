#pragma once

#include "simulate/traffic/site.h"

namespace neuropulse::sim {

// Now and then gives a site's flows the faults of a real sensor: it sees one direction only, misses
// DNS, counts packets twice, drops those with offloaded checksums, or keeps whole seconds.
void SpoilBySensor(Site& site);

// Leaves what one leg of a tap sees: the requests of outsiders, and the replies to the site's own.
void KeepInboundHalf(Site& site);

}  // namespace neuropulse::sim
