// dump_gradients MODEL TABLE OUTPUT: saves the input spikes, the logits, the co-activity and the
// gradient of the training loss for a labelled table, as safetensors.
#include <iostream>

#include "io/output_file.h"
#include "io/safetensors.h"
#include "snn/model/model_file.h"
#include "snn/training/loss.h"
#include "tables/table_records.h"

namespace neuropulse {
namespace {

Examples ReadExamples(const ModelData& model, const std::string& path) {
  TableRecords source({.files = {path}}, model.schema, TableRecords::kLabelled);
  Examples examples{.features = model.encoder.features()};
  std::vector<float> record(examples.features);
  for (uint16_t label = 0; source.Next(record, label); examples.labels.push_back(label)) {
    examples.codes.resize(examples.codes.size() + record.size());
    model.encoder.Encode(record, std::span(examples.codes).last(record.size()));
  }
  return examples;
}

void AddSpikes(const ModelData& model, const Examples& examples, Safetensors& file) {
  const size_t steps = model.settings.encoder.steps;
  const size_t neurons = model.encoder.neurons();
  std::vector<float> dense(steps * examples.size() * neurons);
  InputSpikes spikes(examples.features, steps);
  for (size_t row = 0; row < examples.size(); ++row) {
    model.encoder.Fire(examples.Rows(row, 1)[0], 0, spikes);
    for (size_t t = 0; t < steps; ++t) {
      spikes.bits.ForEach(t, [&](size_t i) {
        dense[(t * examples.size() + row) * neurons + spikes.neurons[i]] = 1;
      });
    }
  }
  file.Add<float>("spikes", {steps, examples.size(), neurons}, dense);
}

std::string Dump(const ModelData& model, const Examples& examples) {
  Safetensors file;
  AddSpikes(model, examples, file);
  file.Add<uint16_t>("labels", {examples.size()}, examples.labels);
  Network network = model.MakeNetwork({.records = examples.size(), .backward = true});
  const Matrix logits = network.Forward(model.weights, examples.Rows(0, examples.size()));
  std::vector<float> packed(logits.rows * logits.cols);
  Copy(logits, {packed.data(), logits.rows, logits.cols, logits.cols});
  file.Add<float>("logits", {logits.rows, logits.cols}, packed);

  Floats coactivity(model.weights.size());
  network.AddCoactivity(logits.rows, coactivity);

  const float scale = 1 / static_cast<float>(logits.rows);
  for (size_t i = 0; i < logits.rows; ++i) CrossEntropy(logits[i], examples.labels[i], scale);
  Floats gradients(model.weights.size());
  network.Backward({model.weights, network.layout().Transposed(model.weights), gradients}, logits,
                   scale);
  for (const Tensor& tensor : network.layout().tensors()) {
    file.Add<float>(tensor.name, {tensor.size()}, tensor.Packed(gradients));
    file.Add<float>("coactivity." + tensor.name, {tensor.size()}, tensor.Packed(coactivity));
  }
  return file.Serialize();
}

}  // namespace
}  // namespace neuropulse

int main(int argc, char** argv) try {
  if (argc != 4) return 2;
  const neuropulse::ModelData model = neuropulse::ReadModel(argv[1]);
  neuropulse::OutputFile output(argv[3]);
  output.Write(neuropulse::Dump(model, neuropulse::ReadExamples(model, argv[2])));
  output.Commit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
