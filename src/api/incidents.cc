#include "neuropulse/incidents.h"

#include <algorithm>
#include <deque>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "incidents/classes.h"
#include "neuropulse/error.h"
#include "pipeline/checkpoint.h"
#include "pipeline/pipeline.h"

namespace neuropulse {

// Flows are scored in order of time, and passed on in the order of the input.
class InputOrder {
 public:
  void Add(const Finding& finding, const IncidentOptions& options) {
    const size_t place = finding.update.row - next_;
    waiting_.resize(std::max(waiting_.size(), place + 1));
    waiting_[place].emplace(finding.update.flow, finding.verdict);
    for (; !waiting_.empty(); waiting_.pop_front(), ++next_) {
      const auto& front = waiting_.front();
      if (!front) break;
      options.on_flow(front->first, front->second);
    }
  }

 private:
  std::deque<std::optional<std::pair<Flow, Verdict>>> waiting_;
  size_t next_ = 0;
};

struct Detector::Run {
  static constexpr size_t kMostIncidents = 10'000;
  // An incident's alerts, flows, packets and last time.
  using Progress = std::tuple<size_t, size_t, double, Microseconds>;

  Run(Model given, IncidentOptions given_options)
      : model(std::move(given)),
        options(std::move(given_options)),
        pipeline({.run = options.run,
                  .home = options.home,
                  .memory = options.memory,
                  .on_record = [this](const Finding& finding, auto /*record*/) { Count(finding); },
                  .on_incident = [this](const Sensor& /*sensor*/, const IncidentState& state,
                                        IncidentStatus status) { KeepIfClosed(state, status); }}) {
    pipeline.SetModel(model.data(), model.relations().get(), options.allow);
    pipeline.SetIntel(options.intel);
    if (options.store.folder.empty()) {
      sensor = &pipeline.Open("");
      return;
    }
    store = std::make_unique<Store>(options.store, std::span<const Store::Source>());
    sensor = &pipeline.Resume("", *store);
    history = store->LoadHistory();
  }

  void Count(const Finding& finding) {
    const FlowUpdate& update = finding.update;
    if (!update.is_last || update.row == FlowUpdate::kNoRow) return;
    totals.first =
        totals.flows++ == 0 ? update.flow.start : std::min(totals.first, update.flow.start);
    totals.last = std::max(totals.last, update.end());
    if (options.on_flow) order.Add(finding, options);
  }

  // The store and the findings both want an incident, and explaining it is costly.
  Incident Describe(const IncidentState& state) {
    if (!store) return pipeline.Describe(state);
    if (described.size() > 2 * kMostIncidents) described.clear();
    auto& [progress, incident] = described[state.id];
    const Progress now(state.alerts, state.flows, state.packets, state.last);
    if (std::exchange(progress, now) != now) incident = pipeline.Describe(state);
    return incident;
  }

  void Put(const IncidentState& state, IncidentStatus status) {
    const Incident incident = Describe(state);
    store->Transact(
        [&] { store->PutIncident({"", incident, state.samples, state.subject, status}); });
  }

  void KeepIfClosed(const IncidentState& state, IncidentStatus status) {
    if (status != IncidentStatus::kClosed) return;
    if (store) Put(state, status);
    if (state.has_grown) closed.push_back(state);
    if (closed.size() == 2 * kMostIncidents) totals.dropped_incidents += KeepMostSevere(closed);
  }

  // Returns how many it drops.
  size_t KeepMostSevere(std::vector<IncidentState>& states) const {
    if (states.size() <= kMostIncidents) return 0;
    std::ranges::stable_sort(states, {}, [&](const IncidentState& state) {
      return std::pair{SeverityOf(state.class_name, state.DirectionIn(pipeline.home())),
                       SIZE_MAX - state.alerts};
    });
    const size_t dropped = states.size() - kMostIncidents;
    states.resize(kMostIncidents);
    return dropped;
  }

  void Save() {
    store->Transact([&] {
      for (const auto& [number, state] : sensor->tracker.states()) {
        if (state.stage == Stage::kOpen && state.has_grown) Put(state, IncidentStatus::kOpened);
      }
      store->PutContext([&](const PageSink& sink) { SavePages(*sensor, sink); });
      store->PutMarks(history.seen);
      store->Prune();
    });
    history.OnSaved();
  }

  Model model;
  IncidentOptions options;
  Pipeline pipeline;
  std::unique_ptr<Store> store;
  Sensor* sensor = nullptr;
  ReadHistory history;
  InputOrder order;
  Findings totals;
  std::vector<IncidentState> closed;
  std::unordered_map<uint64_t, std::pair<Progress, Incident>> described;  // By id.
};

Detector::Detector(Model model, IncidentOptions options)
    : run_(std::make_unique<Run>(std::move(model), std::move(options))) {}

Detector::~Detector() = default;

void Detector::Push(std::span<const Flow> flows) {
  for (const Flow& flow : flows)
    run_->pipeline.Push(*run_->sensor, {.flow = flow, .origin = Origin::kLog});
}

void Detector::Read(const Input& input) {
  Run& run = *run_;
  try {
    run.pipeline.Read(*run.sensor, input,
                      {run.options.run.progress, nullptr, run.store ? &run.history : nullptr});
  } catch (const UnreadableInput&) {
    if (run.totals.flows == 0) throw;
    run.totals.failure = std::current_exception();
  }
}

void Detector::Save() {
  run_->pipeline.Drain();
  if (run_->store) run_->Save();
}

void Detector::Advance(Microseconds time) {
  run_->pipeline.Drain();
  run_->sensor->clock.AdvanceTo(time);
  run_->sensor->tracker.Expire(time);
}

Findings Detector::Snapshot() {
  Run& run = *run_;
  run.pipeline.Drain();
  Advance(run.sensor->clock.now());
  std::vector<IncidentState> states = run.closed;
  for (const auto& [number, state] : run.sensor->tracker.states()) {
    if (state.stage == Stage::kOpen && state.has_grown) states.push_back(state);
  }
  Findings findings = run.totals;
  findings.allowed_flows = run.pipeline.allowed_flows();
  findings.one_way_flows = run.sensor->context.one_way_flows();
  findings.skipped_inputs = run.history.skipped;
  findings.dropped_incidents += run.KeepMostSevere(states);
  std::ranges::sort(states, {},
                    [](const IncidentState& state) { return std::pair{state.first, state.id}; });
  for (const IncidentState& state : states) findings.incidents.push_back(run.Describe(state));
  return findings;
}

Findings FindIncidents(const Model& model, const Input& input, const IncidentOptions& options) {
  Detector detector(model, options);
  detector.Read(input);
  Findings findings = detector.Snapshot();
  detector.Save();
  return findings;
}

}  // namespace neuropulse
