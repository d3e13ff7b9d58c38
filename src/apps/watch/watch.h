// The always-on service. docs/operations.md describes it.
#pragma once

#include <functional>

#include "apps/watch/watch_settings.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Runs until SIGTERM or SIGINT. It takes over the signals of the process, which must have no other
// thread yet. `load` gives the settings, at the start and after each SIGHUP. Throws Error if it
// cannot start, if the source fails for good, or if reports are left undelivered.
void Watch(const std::function<WatchSettings()>& load, const Log::Printer& printer);

}  // namespace neuropulse
