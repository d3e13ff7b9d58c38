#include "neuropulse/learn.h"

#include <utility>

#include "snn/model/settings.h"
#include "snn/training/trainer.h"
#include "tables/dataset_loader.h"
#include "teaching/traffic_loader.h"

namespace neuropulse {

Model Train(const Input& input, const TrainOptions& options) {
  CheckSettings(options.settings, "settings");
  InputSummary summary;
  Dataset data = options.is_traffic ? LoadTraffic(input, options, summary)
                                    : LoadTables(input, options.columns, summary, options.progress);
  if (options.on_input) options.on_input(summary);
  return Model(std::make_shared<ModelData>(TrainModel(std::move(data), options)));
}

}  // namespace neuropulse
