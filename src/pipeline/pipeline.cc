#include "pipeline/pipeline.h"

#include <utility>

#include "base/fail.h"
#include "features/feature_binding.h"
#include "features/features.h"
#include "incidents/alert_correlator.h"
#include "incidents/classes.h"
#include "incidents/incident_explainer.h"
#include "incidents/intel_correlator.h"
#include "pipeline/checkpoint.h"
#include "snn/inference/scheduler.h"

namespace neuropulse {

struct Pipeline::Waiting {
  Sensor* sensor = nullptr;
  FlowUpdate update;
  Streaks streaks;
  std::vector<float> features = std::vector<float>(TrafficFeatures().size());
  std::vector<RelationFinding> relations;  // Those that alert.
  std::vector<Sighting> sightings;
  std::optional<Microseconds> watermark;  // If it moved with this update.
};

// All that changes with the model.
struct Pipeline::Scoring {
  Scoring(const ModelData& given, const RelationModel* given_relations, const AllowList& allow,
          Pipeline& pipeline)
      : model(given),
        relations(given_relations),
        binding(TrafficColumns(), model.schema.features),
        correlator(
            AlertNames(model.schema), allow, KnowsSprays(model.schema),
            relations != nullptr ? relations->network.schema.classes : std::vector<std::string>()),
        intel_correlator(allow, pipeline.home_),
        scheduler(model, pipeline.options_.run,
                  [&pipeline](const Scored& scored) {
                    for (size_t i = 0; i < scored.verdicts.size(); ++i)
                      pipeline.Take(pipeline.waiting_[pipeline.taken_++ % pipeline.waiting_.size()],
                                    scored.records[i], scored.verdicts[i]);
                  },
                  {.workload = pipeline.options_.workload}) {}

  const ModelData& model;
  const RelationModel* relations;
  FeatureBinding binding;
  AlertCorrelator correlator;
  IntelCorrelator intel_correlator;
  Scheduler scheduler;
  std::optional<IncidentExplainer> explainer;
  std::optional<RelationExplainer> relation_explainer;
};

// The rest of the process fits into what the tables leave of the default.
Pipeline::Pipeline(PipelineOptions options)
    : options_(std::move(options)),
      home_(options_.home),
      budget_{.limit = options_.memory / 100 * 50},
      relation_budget_{.limit = options_.memory / 100 * 15},
      name_budget_(NameBudget::ShareOf(options_.memory)),
      waiting_(1) {}

Pipeline::~Pipeline() = default;

void Pipeline::SetModel(const ModelData& model, const RelationModel* relations,
                        const AllowList& allow) {
  if (model.schema.input != kTrafficInput)
    Fail("this model was trained on a table, so it cannot score traffic");
  auto scoring = std::make_unique<Scoring>(model, relations, allow, *this);
  auto judge = relations != nullptr
                   ? std::make_unique<RelationJudge>(relations->names, &relations->network,
                                                     options_.run.engine)
                   : nullptr;
  Score();
  judge_ = std::move(judge);
  scoring_ = std::move(scoring);
  waiting_.resize(scoring_->scheduler.capacity());
  taken_ = extracted_ = 0;
}

void Pipeline::SetNames(const NameKnowledge& names) {
  judge_ = std::make_unique<RelationJudge>(names, nullptr, options_.run.engine);
}

void Pipeline::SetIntel(IntelLists intel) {
  Score();
  intel_ = std::move(intel);
  for (Sensor& sensor : sensors_) MatchRelations(sensor);
}

void Pipeline::MatchRelations(Sensor& sensor) {
  if (intel_.size() == 0) return;
  sensor.relations.Change([&](RelationEntry& relation) {
    if (relation.is_listed || scoring_->intel_correlator.Allows(relation)) return;
    const std::vector<Sighting> sightings =
        FindSightings(sensor.relations.ContextOf(relation), *intel_.table(), home_);
    relation.is_listed = !sightings.empty();
    if (relation.is_listed)
      scoring_->intel_correlator.Add(sightings, Judge(sensor, relation).relation, sensor.tracker);
  });
}

Sensor& Pipeline::Open(const std::string& name, Order order) {
  return sensors_.emplace_back(
      name, order == kByTime ? ReorderBuffer::kDefaultCapacity : 0, home_, budget_,
      relation_budget_, name_budget_, options_.unconfirmed_hosts,
      [this](Sensor& sensor, FlowUpdate&& update) { Extract(sensor, std::move(update)); },
      options_.on_incident);
}

Sensor& Pipeline::Resume(const std::string& name, Store& store) {
  Sensor* sensor = &Open(name);
  try {
    store.LoadContext(
        [&](const std::string& table, const Columns& page) { LoadPage(table, page, *sensor); });
  } catch (const Error& error) {
    store.Warn(fmt::format("{}: {}, so the hosts are forgotten", store.file(), error.what()));
    Close(*sensor);
    sensor = &Open(name);
  }
  sensor->tracker.Expect(store.Handovers(name));
  MatchRelations(*sensor);
  return *sensor;
}

void Pipeline::Close(const Sensor& sensor) {
  Score();
  sensors_.remove_if([&](const Sensor& other) { return &other == &sensor; });
}

void Pipeline::Push(Sensor& sensor, FlowUpdate&& update) {
  if (update.origin == Origin::kEvent) return sensor.names.Add(std::move(update));
  sensor.names.Learn(update.flow);
  if (update.is_last) update.row = rows_++;
  if (update.origin == Origin::kMeter) return sensor.pending.Add(std::move(update));
  Spread(std::move(update), [&](FlowUpdate&& part) { sensor.pending.Add(std::move(part)); });
}

void Pipeline::Read(Sensor& sensor, const Input& input, const ReadOptions& options) {
  try {
    ReadUpdates(input, [&](FlowUpdate&& update) { Push(sensor, std::move(update)); }, options);
  } catch (const UnreadableInput&) {
    Drain();
    throw;
  }
  Drain();
  if (sensor.context.evicted() > 0 && input.warn) {
    input.warn(fmt::format(
        "the tables of hosts were full, so {} of their least active entries were evicted; the "
        "hosts of --home are kept first, and --memory sets the room",
        sensor.context.evicted()));
  }
  if (sensor.relations.evicted() > 0 && input.warn)
    input.warn(RelationsEvictedText(sensor.relations.evicted()));
  if (sensor.names.evicted() > 0 && input.warn)
    input.warn(NamesEvictedText(sensor.names.evicted()) + "; --memory sets the room");
}

void Pipeline::Extract(Sensor& sensor, FlowUpdate&& update) {
  constexpr size_t kUpdatesBetweenExpiries = 16'384;
  Waiting& waiting = waiting_[extracted_++ % waiting_.size()];
  waiting.sensor = &sensor;
  waiting.update = std::move(update);
  waiting.watermark.reset();
  sensor.names.Name(waiting.update);
  SettleDirection(waiting.update);
  sensor.clock.Observe(waiting.update);
  if (++sensor.updates % kUpdatesBetweenExpiries == 0) {
    sensor.clock.MoveWatermark();
    waiting.watermark = sensor.clock.watermark();
  }
  const FlowContext context = sensor.context.Add(waiting.update, sensor.clock);
  waiting.sightings.clear();
  if (intel_.size() > 0) waiting.sightings = FindSightings(waiting.update, *intel_.table(), home_);
  if (judge_) AddToRelations(waiting, context.summary);
  if (!options_.scores_flows) {
    waiting.relations.clear();
    waiting.update = {};
    return;
  }
  ExtractFeatures(context, waiting.features);
  waiting.streaks = context.streaks();
  waiting_events_ += waiting.update.flow.events.size();
  if (!scoring_) return Take(waiting, waiting.features, {});
  scoring_->binding.Apply(waiting.features, scoring_->scheduler.Next());
  // Events have left the budget of names, so only a few may wait for their scores.
  constexpr size_t kMostEvents = 16'384;
  scoring_->scheduler.Add();
  if (waiting_events_ > kMostEvents) Score();
}

void Pipeline::AddToRelations(Waiting& waiting, const FlowSummary& summary) {
  Sensor& sensor = *waiting.sensor;
  RelationTable& table = sensor.relations;
  for (const uint64_t key :
       table.Add(waiting.update, summary, sensor.clock, sensor.names, judge_->names())) {
    RelationEntry* relation = table.Find(key);
    if (relation == nullptr) continue;
    if (!waiting.sightings.empty() && !relation->is_listed &&
        !scoring_->intel_correlator.Allows(*relation))
      relation->is_listed =
          !FindSightings(table.ContextOf(*relation), *intel_.table(), home_).empty();
    if (!judge_->Review(*relation, table)) continue;
    if (!judge_->verdict().alert && !options_.on_relation) continue;
    const RelationContext around = table.ContextOf(*relation);
    RelationFinding finding = judge_->Finding(around);
    if (options_.on_relation) options_.on_relation(waiting.update, finding, around);
    if (finding.relation.alert) waiting.relations.push_back(std::move(finding));
  }
}

void Pipeline::Take(Waiting& waiting, std::span<const float> record, const Verdict& verdict) {
  Finding finding{waiting.update, waiting.features, waiting.streaks, verdict,
                  &waiting.sensor->names};
  finding.threshold = scoring_ ? scoring_->model.alert_rule.threshold : 0;
  finding.relations = waiting.relations;
  if (options_.on_incident) {
    IncidentTracker& tracker = waiting.sensor->tracker;
    if (waiting.watermark) tracker.Expire(*waiting.watermark);
    bool is_allowed = !waiting.sightings.empty() &&
                      scoring_->intel_correlator.Add(waiting.sightings, finding, tracker);
    if (scoring_->correlator.Add(finding, tracker)) {
      finding.verdict.alert = false;
      is_allowed = true;
    }
    for (const RelationFinding& relation : waiting.relations)
      is_allowed |= scoring_->correlator.Add(relation, finding, tracker);
    allowed_flows_ += is_allowed && waiting.update.is_last ? 1 : 0;
  }
  if (options_.on_record) options_.on_record(finding, record);
  waiting.relations.clear();
  waiting_events_ -= std::exchange(waiting.update.flow.events, {}).size();
}

void Pipeline::Score() {
  if (scoring_) scoring_->scheduler.Flush();
}

void Pipeline::Drain() {
  for (Sensor& sensor : sensors_) sensor.pending.Flush();
  Score();
}

void Pipeline::Expire() {
  Score();
  for (Sensor& sensor : sensors_) {
    sensor.clock.MoveWatermark();
    sensor.tracker.Expire(sensor.clock.watermark());
  }
}

Incident Pipeline::Describe(const IncidentState& state) {
  if (state.is_intel()) return DescribeSightings(state, home_);
  std::optional<IncidentExplainer>& explainer = scoring_->explainer;
  Incident incident = state.Summary(home_);
  if (state.relations.empty() || state.flows > 0) {
    (explainer ? *explainer : explainer.emplace(scoring_->model, options_.run.engine))
        .Explain(incident, state.samples.front().features);
  }
  if (!state.relations.empty()) ExplainerOfRelations().Explain(incident, state.relations);
  return incident;
}

RelationExplainer& Pipeline::ExplainerOfRelations() {
  std::optional<RelationExplainer>& explainer = scoring_->relation_explainer;
  return explainer ? *explainer
                   : explainer.emplace(scoring_->relations->network, options_.run.engine);
}

RelationFinding Pipeline::Judge(Sensor& sensor, const RelationEntry& relation) {
  const RelationContext around = sensor.relations.ContextOf(relation);
  judge_->Judge(around);
  RelationFinding finding = judge_->Finding(around);
  finding.relation.source_name = sensor.names.HostName(relation.source, relation.last);
  return finding;
}

std::vector<std::string> Pipeline::Reasons(const RelationFinding& finding) {
  return ExplainerOfRelations().Reasons(finding);
}

void TapPipeline(const ModelData* model, const Input& input, FlowLabels* labels,
                 const RunOptions& options, const RecordTap& tap, Workload* workload) {
  Pipeline pipeline({.run = options, .workload = workload, .on_record = tap});
  if (model != nullptr) pipeline.SetModel(*model);
  pipeline.Read(pipeline.Open(""), input, {options.progress, labels});
}

}  // namespace neuropulse
