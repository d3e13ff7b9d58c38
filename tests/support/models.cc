#include "support/models.h"

#include "snn/model/settings.h"
#include "snn/training/memory.h"
#include "snn/training/profile_fit.h"

namespace neuropulse {

std::vector<Variant> AllVariants() {
  return {{"Full", ""},
          {"NoRcca", "ablation.no_rcca = true"},
          {"NoSelfAttention", "ablation.no_self_attention = true"},
          {"DenseAttention", "ablation.dense_attention = true"},
          {"FixedThreshold", "ablation.fixed_threshold = true"},
          {"SnnOnly", "ablation.snn_only = true"},
          {"Poisson", "encoder.poisson = true"},
          {"NotRecurrent", "spiking.recurrent = false"},
          {"OneStepOneLayer", "encoder.steps = 1\nspiking.layers = [12]"},
          {"OneTokenForEachNeuron", "attention.population = 1"},
          {"ManyKeys", "attention.population = 1\nattention.top_k = 9"},
          {"Windows", "attention.population = 1\nattention.window = 2"},
          {"UnevenWindowsOfManyKeys",
           "spiking.layers = [53]\nattention.population = 1\nattention.window = 3"},
          {"FixedPopulations", "encoder.fixed_populations = true\nencoder.intervals = 0"},
          {"OddSizes",
           "spiking.layers = [7, 67, 15]\n"
           "[attention]\npopulation = 5\nwidth = 9\nheads = 3\nfeed_forward = 21\ntop_k = 2"},
          {"NoBypass", "attention.bypass = false\nencoder.steps = 19"},
          {"Edge",
           "encoder.steps = 8\nspiking.layers = [128, 128]\n"
           "[attention]\npopulation = 16\nwidth = 16\nheads = 2\nfeed_forward = 32"}};
}

ModelData RandomModel(const std::string& toml, uint64_t seed) {
  const Settings small{.encoder = {.steps = 6},
                       .spiking = {.layers = {16, 24}},
                       .attention = {.population = 4, .width = 8, .heads = 2, .feed_forward = 16},
                       .learning = {.memory_bytes = 4000},
                       .alerts = {.prototypes = 6}};
  const Settings settings = ParseSettings(toml, "test", small);
  const Schema schema{.features = {{"a"}, {"b"}, {"kind", true, {"tcp", "udp"}}, {"c"}},
                      .label = "label",
                      .classes = {"normal", "scan", "flood"}};
  ModelData model{.settings = settings,
                  .schema = schema,
                  .encoder = Encoder(settings.encoder, schema.features,
                                     {Scale({-1, 0, 1}), Scale({-2, 2}), Scale(), Scale({0})},
                                     {settings.encoder.intervals > 0 ? Cuts{1000, 3000} : Cuts()}),
                  .training = {.class_rows = {5, 3, 2}}};
  Random random(seed);
  const Network network = model.MakeNetwork();
  model.weights = network.layout().InitialWeights(random);
  for (const Tensor& tensor : network.layout().tensors()) {
    if (tensor.is_matrix) continue;
    const bool spiking = tensor.name.starts_with("spiking");
    for (float& value : tensor.Vector(model.weights)) {
      value += static_cast<float>(random.Normal(spiking ? 0.6 : 0, 0.3));
    }
  }
  model.importance = Importance::Zero(model.weights.size());
  ThreadPool pool(1);
  AddToProfile(RandomExamples(model, 30, random).OfClass(kBenign), model);
  AddToReplay(RandomExamples(model, 9, random), random, model);
  AddToHeldOut(RandomExamples(model, 12, random), random, pool, model);
  return model;
}

MatrixBuffer RandomRecords(size_t count, Random& random) {
  MatrixBuffer buffer(count, 4);
  for (size_t row = 0; row < count; ++row) {
    const std::span<float> record = buffer.Top(count)[row];
    for (float& value : record) value = static_cast<float>(random.Normal(0, 1));
    record[2] = static_cast<float>(random.Below(3)) - 1;
    if (random.Chance(0.2)) record[random.Below(4)] = kMissing;
  }
  return buffer;
}

Examples EncodeRecords(const ModelData& model, ConstMatrix records) {
  Examples examples{.features = records.cols,
                    .codes = std::vector<Code>(records.rows * records.cols)};
  for (size_t row = 0; row < records.rows; ++row) {
    model.encoder.Encode(records[row],
                         std::span(examples.codes).subspan(row * records.cols, records.cols));
    examples.labels.push_back(row % model.schema.classes.size());
    examples.counts.push_back(1);
  }
  return examples;
}

Examples RandomExamples(const ModelData& model, size_t count, Random& random) {
  return EncodeRecords(model, RandomRecords(count, random).Top(count));
}

}  // namespace neuropulse
