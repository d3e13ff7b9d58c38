#include "snn/continual/growth.h"

#include <algorithm>
#include <utility>

namespace neuropulse {
namespace {

// Copies anything that is laid out as the weights are. New places get zero.
Floats Relay(const Floats& values, const ModelData& old, const ModelData& grown) {
  const Network old_network = old.MakeNetwork();
  const Network network = grown.MakeNetwork();
  Floats moved(network.layout().size());
  for (const Tensor& tensor : old_network.layout().tensors()) {
    const ConstMatrix from = tensor.In(values);
    const Matrix to = network.layout().Find(tensor.name).In(moved);
    if (tensor.name != network.input_weights().name) {
      Copy(from, to);
      continue;
    }
    for (size_t feature = 0; feature < old.encoder.features(); ++feature) {
      const size_t neurons = old.encoder.Neurons(feature);
      Copy(from.Rows(old.encoder.FirstNeuron(feature), neurons),
           to.Rows(grown.encoder.FirstNeuron(feature), neurons));
    }
  }
  return moved;
}

BenignProfile GrowProfile(const BenignProfile& old, const Schema& schema) {
  const Bins bins(schema.features);
  std::vector<BenignProfile::Histogram> prototypes;
  for (const BenignProfile::Histogram& from : old.prototypes()) {
    BenignProfile::Histogram& to = prototypes.emplace_back(bins.size());
    for (size_t feature = 0; feature < bins.features(); ++feature) {
      std::copy(from.begin() + old.bins().First(feature),
                from.begin() + old.bins().First(feature + 1), to.begin() + bins.First(feature));
    }
  }
  return {bins, std::move(prototypes)};
}

// They never name a new class.
std::vector<Exit> GrowExits(const ModelData& old, size_t classes) {
  std::vector<Exit> exits = ClosedExits(old.settings, classes);
  const size_t known = old.schema.classes.size();
  const size_t neurons = old.settings.spiking.layers.back();
  for (size_t i = 0; i < exits.size(); ++i) {
    Copy(old.exits[i].Weights(), {exits[i].weights.data(), neurons, known, classes});
    exits[i].bias = old.exits[i].bias;
    exits[i].bias.resize(classes, -Exit::kNeverSure);
    exits[i].margin = old.exits[i].margin;
  }
  return exits;
}

}  // namespace

ModelData Grow(const ModelData& old, const Schema& schema) {
  ModelData model = old;
  model.schema = schema;
  model.encoder =
      Encoder(old.settings.encoder, schema.features, old.encoder.scales(), old.encoder.cuts());
  model.training.class_rows.resize(schema.classes.size());
  model.taught_rows.resize(schema.classes.size());
  model.profile = GrowProfile(old.profile, schema);
  model.exits = GrowExits(old, schema.classes.size());
  for (Floats* values : {&model.weights, &model.importance.hebbian, &model.importance.fisher,
                         &model.importance.path}) {
    *values = Relay(*values, old, model);
  }
  const Matrix inputs = model.MakeNetwork().input_weights().In(model.weights);
  for (size_t feature = 0; feature < schema.features.size(); ++feature) {
    const Matrix own =
        inputs.Rows(model.encoder.FirstNeuron(feature), model.encoder.Neurons(feature));
    for (size_t neuron = old.encoder.Neurons(feature); neuron < own.rows; ++neuron) {
      Copy(own.Rows(0, 1), own.Rows(neuron, 1));
    }
  }
  return model;
}

}  // namespace neuropulse
