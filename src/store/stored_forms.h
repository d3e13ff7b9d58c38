// The JSON in the store. Each value has a name, so a release can add one. docs/store.md lists them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/columns.h"
#include "incidents/incident_state.h"
#include "incidents/row_correlator.h"
#include "names/waiting_events.h"

namespace neuropulse {

// An entry of a NameJoin.
struct KeyedEvents {
  uint64_t key = 0;
  WaitingEvents waiting;
};

std::string FlowJson(const Flow& flow);
// An object of TrafficFeatures(), with the names of categories.
std::string FeaturesJson(std::span<const float> features);
// What the columns of the table `incidents` leave out.
std::string DetailsJson(const Incident& incident);

// Pages of the context. Those that read one throw Error if it is damaged.
Columns ToPage(std::span<const IncidentState* const> states);
Columns ToPage(std::span<const FlowUpdate* const> updates);
Columns ToPage(const std::vector<KeyedEvents>& events);
Columns ToPage(const RowCorrelator::State& state);
std::vector<IncidentState> StatesOf(const Columns& page);
std::vector<FlowUpdate> UpdatesOf(const Columns& page);
std::vector<KeyedEvents> EventsOf(const Columns& page);
RowCorrelator::State RowStateOf(const Columns& page);

}  // namespace neuropulse
