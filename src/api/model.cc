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

std::shared_ptr<const RelationModel> ReadRelations(const Safetensors& part) try {
  auto relations = std::make_shared<RelationModel>(NameKnowledge::Read(part), FromTensors(part));
  ModelData& network = relations->network;
  if (network.schema.input != kRelationInput) Fail("it is for another kind of input");
  network.alert_policy = AlertPolicyOf(network.schema);
  const FeatureBinding checked(RelationColumns(), network.schema.features);
  return relations;
} catch (const Error& error) {
  Fail("in its network for relations, {}", error.what());
}

// `parse` takes the function that reads the second network.
Networks ReadNetworks(std::string_view name, const auto& parse) {
  std::shared_ptr<const RelationModel> relations;
  ModelData data = parse([&](Safetensors& file) {
    const Safetensors part = file.TakePart(kRelationsPrefix);
    if (!part.empty()) relations = ReadRelations(part);
  });
  if (data.schema.input != kTrafficInput && (data.schema.input != kTableInput || relations))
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

NetworkInfo InfoOf(const ModelData& network) {
  NetworkInfo info{.settings = network.settings,
                   .columns = {},
                   .classes = network.schema.classes,
                   .input_neurons = network.encoder.neurons(),
                   .parameters = network.MakeNetwork().layout().ParameterCount(),
                   .training = network.training,
                   .calibration = {.threshold = network.alert_rule.threshold,
                                   .from_site = network.calibrated_on_site},
                   .taught_rows = network.taught_rows,
                   .remembered_rows = std::vector<size_t>(network.schema.classes.size())};
  const Memory& memory = network.memory;
  for (const Examples* part : {&memory.replay, &memory.held_out}) {
    for (const uint16_t label : part->labels) ++info.remembered_rows[label];
  }
  info.calibration.benign_rows = network.alert_policy == AlertPolicy::kCertainty
                                     ? network.calibration_rows
                                     : std::llround(memory.held_out.OfClass(kBenign).TotalCount());
  for (const Feature& feature : network.schema.features) {
    info.columns.push_back(
        {feature.name, feature.categorical ? ColumnUse::kCategorical : ColumnUse::kNumeric, ""});
  }
  info.columns.push_back({network.schema.label, ColumnUse::kLabel, ""});
  return info;
}

}  // namespace

Model::Model(std::shared_ptr<const ModelData> data, std::shared_ptr<const RelationModel> relations)
    : data_(std::move(data)), spares_(std::make_shared<SpareEngines>(*data_)) {
  if (!is_traffic()) return;
  relations_ = std::move(relations);
  if (!relations_) relations_ = BuiltInNetworks().relations;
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

// A site's model leaves the built-in network for relations out of its file until it has changed it,
// and so gets the better one of a later release.
bool Model::has_own_relations() const {
  return relations_ &&
         (relations_ != BuiltInNetworks().relations || data_ == BuiltInNetworks().data);
}

std::string Model::Serialize() const {
  if (!has_own_relations()) return SerializeModel(*data_);
  return SerializeModel(*data_, [&](Safetensors& file) {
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
  ModelInfo info{InfoOf(*data_)};
  info.format_version = has_own_relations() ? kFormatVersion : kOneNetworkVersion;
  info.is_traffic = is_traffic();
  info.lessons = data_->lessons;
  if (relations_) info.relations = InfoOf(relations_->network);
  info.has_own_relations = has_own_relations();
  return info;
}

}  // namespace neuropulse
