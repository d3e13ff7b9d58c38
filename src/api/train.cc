#include "neuropulse/learn.h"

#include <utility>

#include "api/alert_policy.h"
#include "base/fail.h"
#include "relations/relation_features.h"
#include "relations/relation_judge.h"
#include "snn/model/settings.h"
#include "snn/training/trainer.h"
#include "tables/dataset_loader.h"
#include "tables/lesson_loader.h"
#include "teaching/traffic_loader.h"

namespace neuropulse {

Settings TrafficPreset(std::string_view name) {
  Settings settings = Preset(name);
  // Learned intervals would fit the training networks' own sizes and timings.
  settings.encoder.intervals = 0;
  settings.training.rounds = 22;
  settings.training.weight_decay = 0.01;

  settings.alerts.false_alarms = 1e-4;
  settings.learning.steps = 400;
  settings.learning.learning_rate = 0.001;
  return settings;
}

Settings RelationPreset(std::string_view name) {
  Settings settings = TrafficPreset(name);
  settings.encoder.intervals = 16;
  settings.spiking.layers = {64, 64};
  settings.training.rounds = 12;
  settings.training.patience = settings.training.rounds;
  settings.training.balance = 0;
  // A missing value is evidence here: it says what the sensor cannot see.
  settings.training.dropout = 0;
  // An exit would cut short the scores that `hunt` ranks by.
  settings.exits.disagreement = 0;
  settings.learning.memory_bytes = 300'000;
  settings.alerts.prototypes = 16;
  return settings;
}

Model TrainRelations(const Model& model, const Input& input, const std::string& names,
                     const TrainOptions& options) {
  if (!model.is_traffic()) Fail("a model of tables has no network for relations");
  CheckSettings(options.settings, "settings");
  NameKnowledge knowledge =
      names.empty() ? model.relations()->names : NameKnowledge::Learn(NameLists::Read(names));
  const Schema schema{
      .features = RelationColumns(), .label = "label", .classes = {"benign", "c2", "tunnel"}};
  TableRecords source(input, schema, TableRecords::kLabelled, options.progress);
  Dataset data = LoadRecords(source);
  if (!options.private_files.empty()) {
    data.first_private = data.labels.size();
    Input others = input;
    others.files = options.private_files;
    TableRecords more(others, data.schema, TableRecords::kLabelled, options.progress);
    std::vector<float> record(schema.features.size());
    for (uint16_t label = 0; more.Next(record, label);) data.Append(record, label);
    data.schema.classes = more.Classes();
  }
  data.schema.input = kRelationInput;
  const AlertPolicy policy = AlertPolicyOf(data.schema);
  ModelData network = TrainModel(std::move(data), options, policy);
  // Most harmless relations are unlike any that were trained on, so being unusual is no evidence.
  network.alert_rule.distance.slope = 0;
  network.alert_rule.threshold = kRelationThreshold;
  return Model(std::make_shared<ModelData>(model.data()),
               std::make_shared<RelationModel>(std::move(knowledge), std::move(network)));
}

Model Train(const Input& input, const TrainOptions& options) {
  CheckSettings(options.settings, "settings");
  InputSummary summary;
  Dataset data = options.is_traffic ? LoadTraffic(input, options, summary)
                                    : LoadTables(input, options.columns, summary, options.progress);
  if (options.on_input) options.on_input(summary);
  const AlertPolicy policy = AlertPolicyOf(data.schema);
  return Model(std::make_shared<ModelData>(TrainModel(std::move(data), options, policy)));
}

}  // namespace neuropulse
