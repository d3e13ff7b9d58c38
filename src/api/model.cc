#include "neuropulse/model.h"

#include <cmath>
#include <utility>

#include "api/alert_policy.h"
#include "api/built_in.h"
#include "base/fail.h"
#include "io/output_file.h"
#include "snn/inference/spare_engines.h"
#include "snn/model/model_file.h"

namespace neuropulse {
namespace {

Model FromFile(ModelData data, std::string_view name) {
  if (data.schema.input != kTableInput && data.schema.input != kTrafficInput)
    Fail("{}: cannot load the model: its kind of input is not one of this program's", name);
  data.alert_policy = AlertPolicyOf(data.schema);
  return Model(std::make_shared<ModelData>(std::move(data)));
}

}  // namespace

Model::Model(std::shared_ptr<const ModelData> data)
    : data_(std::move(data)), spares_(std::make_shared<SpareEngines>(*data_)) {}

Model Model::Load(const std::string& path) { return FromFile(ReadModel(path), path); }

Model Model::Parse(std::string_view bytes, std::string_view name) {
  return FromFile(ParseModel(bytes, name), name);
}

Model Model::BuiltIn() {
  static const Model model = Parse(BuiltInModelBytes(), "built-in");
  return model;
}

bool Model::is_traffic() const { return data_->schema.input == kTrafficInput; }

std::string Model::Serialize() const { return SerializeModel(*data_); }

void Model::Save(const std::string& path) const {
  OutputFile file(path);
  file.Write(Serialize());
  file.Commit();
}

ModelInfo Model::Info() const {
  ModelInfo info{.format_version = kFormatVersion,
                 .is_traffic = is_traffic(),
                 .settings = data_->settings,
                 .columns = {},
                 .classes = data_->schema.classes,
                 .input_neurons = data_->encoder.neurons(),
                 .parameters = data_->MakeNetwork().layout().ParameterCount(),
                 .training = data_->training,
                 .calibration = {.threshold = data_->alert_rule.threshold,
                                 .from_site = data_->calibrated_on_site},
                 .taught_rows = data_->taught_rows,
                 .remembered_rows = std::vector<size_t>(data_->schema.classes.size()),
                 .lessons = data_->lessons};
  const Memory& memory = data_->memory;
  for (const Examples* part : {&memory.replay, &memory.held_out}) {
    for (const uint16_t label : part->labels) ++info.remembered_rows[label];
  }
  info.calibration.benign_rows = is_traffic()
                                     ? data_->calibration_rows
                                     : std::llround(memory.held_out.OfClass(kBenign).TotalCount());
  for (const Feature& feature : data_->schema.features) {
    info.columns.push_back(
        {feature.name, feature.categorical ? ColumnUse::kCategorical : ColumnUse::kNumeric, ""});
  }
  info.columns.push_back({data_->schema.label, ColumnUse::kLabel, ""});
  return info;
}

}  // namespace neuropulse
