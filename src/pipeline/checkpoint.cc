#include "pipeline/checkpoint.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "store/stored_forms.h"

namespace neuropulse {
namespace {

constexpr size_t kPageItems = 1024;

struct ClockRow {
  Microseconds now{};

  void Fields(const auto& visit) { visit("now", now); }
};

template <typename Item>
void SaveInPages(const std::string& name, const std::vector<const Item*>& items,
                 const PageSink& sink) {
  for (size_t first = 0; first < items.size(); first += kPageItems)
    sink(name, ToPage(std::span(items).subspan(first, std::min(kPageItems, items.size() - first))));
}

}  // namespace

void SavePages(const IncidentTracker& tracker, const PageSink& sink) {
  std::vector<const IncidentState*> states;
  for (const auto& [number, state] : tracker.states()) states.push_back(&state);
  SaveInPages("incidents", states, sink);
}

void SavePages(const Sensor& sensor, const PageSink& sink) {
  sink("clock", ToColumns(std::vector{ClockRow{sensor.clock.now()}}));
  SavePages(sensor.tracker, sink);
  SaveInPages("pending", sensor.pending.Waiting(), sink);
  sensor.names.Save(sink);
  std::vector<KeyedEvents> events;
  sensor.names.waiting().ForEach([&](uint64_t key, const WaitingEvents& waiting) {
    events.emplace_back(KeyedEvents{key, waiting}).waiting.DropTaken();
    if (events.size() == kPageItems) sink("events", ToPage(std::exchange(events, {})));
  });
  if (!events.empty()) sink("events", ToPage(events));
  sensor.relations.Save(sink);
  sensor.context.Save(sink);
}

void LoadPage(const std::string& name, const Columns& page, IncidentTracker& tracker) {
  if (name != "incidents") return;
  for (IncidentState& state : StatesOf(page)) tracker.Add(std::move(state));
}

void LoadPage(const std::string& name, const Columns& page, Sensor& sensor) {
  LoadPage(name, page, sensor.tracker);
  LoadPageWithoutIncidents(name, page, sensor);
}

void LoadPageWithoutIncidents(const std::string& name, const Columns& page, Sensor& sensor) {
  if (name == "clock") sensor.clock = EventClock(FromColumns<ClockRow>(page).at(0).now);
  if (name == "pending") {
    for (FlowUpdate& update : UpdatesOf(page)) sensor.pending.Add(std::move(update));
  }
  if (name == "events") {
    for (KeyedEvents& saved : EventsOf(page))
      sensor.names.Restore(saved.key, std::move(saved.waiting));
  }
  sensor.names.Load(name, page);
  sensor.relations.Load(name, page, sensor.clock.now());
  sensor.context.Load(name, page, sensor.clock.now());
}

std::vector<std::string> RelationPages() {
  return {"clock", "name_hash", "leases", std::string(RelationTable::kPagePrefix) + '*'};
}

}  // namespace neuropulse
