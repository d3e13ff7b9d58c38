#include <fmt/format.h>

#include <memory>
#include <utility>

#include "api/site_model.h"
#include "base/fail.h"
#include "neuropulse/relations.h"
#include "pipeline/checkpoint.h"
#include "pipeline/ranking.h"
#include "store/lessons.h"
#include "store/stored_context.h"

namespace neuropulse {
namespace {

// Input goes on from all that the site's pipeline knows, as it does in `detect`. Returns the sensor
// for it, which is null if the store has none.
Sensor* LoadRelations(Database& database, bool has_input, Pipeline& pipeline) {
  Sensor* site = nullptr;
  for (const int64_t number : StoredPipelines(database)) {
    Sensor& sensor = pipeline.Open("");
    const bool goes_on = has_input && number == 0;
    if (goes_on) site = &sensor;
    const auto load = [&](const std::string& name, const Columns& page) {
      try {
        LoadPageWithoutIncidents(name, page, sensor);
      } catch (const Error& error) {
        Fail("{}: {}", database.file(), error.what());
      }
    };
    for (const std::string& pattern : goes_on ? std::vector<std::string>{"*"} : RelationPages())
      ReadContext(database, number, pattern, load);
  }
  return site;
}

Model ModelToHuntWith(const HuntOptions& options, Database* database) {
  if (options.model) return *options.model;
  return database != nullptr ? SiteModelOf(SiteModelFile(*database), database->file())
                             : Model::BuiltIn();
}

}  // namespace

HuntSummary Hunt(const Input& input, const HuntOptions& options, const RelationSink& sink) {
  const bool has_input = !input.files.empty();
  if (!has_input && options.state.empty()) Fail("there are no files and no store to hunt in");
  std::unique_ptr<Database> database =
      options.state.empty() ? nullptr
                            : std::make_unique<Database>(Database::Snapshot(), options.state);
  const Model model = ModelToHuntWith(options, database.get());
  Pipeline pipeline(
      {.run = options.run, .home = options.home, .memory = options.memory, .scores_flows = false});
  pipeline.SetModel(model.data(), model.relations().get());

  Sensor* site = database ? LoadRelations(*database, has_input, pipeline) : nullptr;
  std::optional<ReadHistory> history;
  if (site != nullptr) history = ReadMarks(*database, 0);
  database.reset();  // While a snapshot lasts, the store's log cannot start over.

  std::exception_ptr failure;
  if (has_input) {
    if (site == nullptr) site = &pipeline.Open("");
    try {
      pipeline.Read(*site, input, {options.run.progress, nullptr, history ? &*history : nullptr});
    } catch (const UnreadableInput&) {
      if (site->updates == 0) throw;
      failure = std::current_exception();
    }
  }
  size_t evicted = 0;
  for (const Sensor& sensor : pipeline.sensors()) evicted += sensor.relations.evicted();
  if (evicted > 0 && input.warn && input.files.empty()) input.warn(RelationsEvictedText(evicted));

  HuntSummary summary = RankRelations(pipeline, options, sink);
  summary.threshold = model.relations()->network.alert_rule.threshold;
  summary.failure = failure;
  return summary;
}

}  // namespace neuropulse
