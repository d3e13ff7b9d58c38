#pragma once

#include <string>
#include <utility>
#include <vector>

#include "apps/watch/outbox.h"
#include "apps/watch/state_folder.h"
#include "apps/watch/watch_settings.h"
#include "base/columns.h"
#include "neuropulse/incidents.h"
#include "store/store.h"
#include "telemetry/metrics.h"

namespace neuropulse {

using Pages = std::vector<std::pair<std::string, Columns>>;

// What all parts of the service share. It outlives them.
struct ServiceContext {
  const WatchSettings& settings;
  const StateFolder& state;
  Metrics& metrics;
  Outbox& outbox;
};

// Takes what the sources read as far as reports. There is one for traffic, and one for a table.
class Processor {
 public:
  virtual ~Processor() = default;

  // It comes first, and may start threads. Open incidents go on. Throws Error, and then keeps the
  // model that it has.
  virtual void SetModel(const Model& model, const AllowList& allow) = 0;
  // It comes after SetModel(). A table has nothing to match.
  virtual void SetIntel(const IntelLists& /*intel*/) {}
  // Goes on from the store's context. It comes before the first record.
  virtual void Resume(Store& store) = 0;
  // Takes up the context of a released state.
  virtual void Import(const Pages& pages) = 0;

  // After each round of reading.
  virtual void Step() {}
  // Makes the reports that are due, and brings the metrics up to date.
  virtual void Tick(Clock::time_point now) = 0;
  // Makes all reports that are waiting.
  virtual void Finish() = 0;

  // Brings what the sources have given to where Save() finds it. That may make reports.
  virtual void Settle() = 0;
  virtual void Save(const PageSink& sink) = 0;
};

}  // namespace neuropulse
