#pragma once

#include <functional>
#include <string>
#include <utility>

#include "features/host_context.h"
#include "incidents/incident_tracker.h"
#include "names/name_join.h"
#include "net/event_clock.h"
#include "pipeline/reorder_buffer.h"
#include "relations/relation_table.h"

namespace neuropulse {

// All that a pipeline knows of one network.
struct Sensor {
  using Extract = std::function<void(Sensor&, FlowUpdate&&)>;
  using Report = std::function<void(const Sensor&, const IncidentState&, IncidentStatus)>;

  Sensor(std::string given_name, size_t most_pending, const HomeNetworks& home,
         MemoryBudget& budget, MemoryBudget& relation_budget, NameBudget& name_budget,
         size_t unconfirmed_hosts, const Extract& extract, const Report& report)
      : name(std::move(given_name)),
        pending([this, extract](FlowUpdate&& update) { extract(*this, std::move(update)); },
                most_pending),
        names(name_budget),
        context(home, budget, unconfirmed_hosts),
        relations(home, relation_budget),
        tracker(name, home, [this, report](const IncidentState& state, IncidentStatus status) {
          report(*this, state, status);
        }) {}

  std::string name;
  ReorderBuffer pending;
  NameJoin names;
  HostContext context;
  RelationTable relations;
  IncidentTracker tracker;
  EventClock clock;
  size_t updates = 0;
};

}  // namespace neuropulse
