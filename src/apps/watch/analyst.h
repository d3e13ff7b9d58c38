// What turns a source's records into reports.
#pragma once

#include <string>
#include <string_view>

#include "apps/watch/outbox.h"
#include "apps/watch/watch_settings.h"
#include "neuropulse/incidents.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// What all parts of the service share. It outlives them.
struct ServiceContext {
  const WatchSettings& settings;
  Metrics& metrics;
  Outbox& outbox;
};

class Analyst {
 public:
  virtual ~Analyst() = default;

  // It comes before the first record, and may start threads. Open incidents go on. Throws Error,
  // and then keeps the model that it has.
  virtual void SetModel(const Model& model, const AllowList& allow) = 0;
  // Makes the reports that are due, and brings the metrics up to date.
  virtual void Tick(Clock::time_point now) = 0;
  // Makes all reports that are waiting.
  virtual void Flush() = 0;
};

}  // namespace neuropulse
