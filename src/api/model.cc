#include "neuropulse/model.h"

#include <cmath>
#include <utility>

#include "api/alert_policy.h"
#include "api/built_in.h"
#include "base/fail.h"
#include "io/output_file.h"
#include "relations/relation_features.h"
#include "relations/relation_judge.h"
#include "snn/inference/spare_engines.h"
#include "snn/model/model_file.h"

namespace neuropulse {
namespace {

constexpr const char* kRelationsPrefix = "relations.";

// What a model's file holds.
struct Networks {
  std::shared_ptr<const ModelData> data;
  std::shared_ptr<const RelationModel> relations;
};

// `parse` takes the function that reads the second network.
Networks ReadNetworks(std::string_view name, const auto& parse) {
  std::shared_ptr<RelationModel> relations;
  ModelData data = parse([&](Safetensors& file) {
    const Safetensors part = file.TakePart(kRelationsPrefix);
    if (!part.HasText("input")) return;
    relations = std::make_shared<RelationModel>(NameKnowledge::Read(part), FromTensors(part));
    relations->network.alert_policy = AlertPolicyOf(relations->network.schema);
  });
  if ((data.schema.input != kTableInput && data.schema.input != kTrafficInput) ||
      (relations && relations->network.schema.input != kRelationInput))
    Fail("{}: cannot load the model: its kind of input is not one of this program's", name);
  data.alert_policy = AlertPolicyOf(data.schema);
  return {std::make_shared<ModelData>(std::move(data)), std::move(relations)};
}

Networks ParseNetworks(std::string_view bytes, std::string_view name) {
  return ReadNetworks(name, [&](const MoreTensors& read) { return ParseModel(bytes, name, read); });
}

const Networks& BuiltInNetworks() {
  static const Networks networks = ParseNetworks(BuiltInModelBytes(), "built-in");
  return networks;
}

}  // namespace

Model::Model(std::shared_ptr<const ModelData> data, std::shared_ptr<const RelationModel> relations)
    : data_(std::move(data)), spares_(std::make_shared<SpareEngines>(*data_)) {
  if (is_traffic()) relations_ = relations ? std::move(relations) : BuiltInNetworks().relations;
}

Model Model::Load(const std::string& path) {
  auto [data, relations] =
      ReadNetworks(path, [&](const MoreTensors& read) { return ReadModel(path, read); });
  return Model(std::move(data), std::move(relations));
}

Model Model::Parse(std::string_view bytes, std::string_view name) {
  auto [data, relations] = ParseNetworks(bytes, name);
  return Model(std::move(data), std::move(relations));
}

Model Model::BuiltIn() {
  static const Model model(BuiltInNetworks().data);
  return model;
}

bool Model::is_traffic() const { return data_->schema.input == kTrafficInput; }

std::string Model::Serialize() const {
  return SerializeModel(*data_, [&](Safetensors& file) {
    if (!relations_) return;
    Safetensors part = ToTensors(relations_->network);
    relations_->names.Write(part);
    file.AddPart(kRelationsPrefix, part);
  });
}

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
