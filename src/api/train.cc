#include "neuropulse/learn.h"

#include <utility>

#include "api/alert_policy.h"
#include "snn/model/settings.h"
#include "snn/training/trainer.h"
#include "tables/dataset_loader.h"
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
