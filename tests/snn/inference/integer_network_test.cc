#include "snn/inference/integer_network.h"

#include <gmock/gmock.h>

#include "snn/kernels/targets.h"
#include "support/models.h"
#include "support/plain_neurons.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

class IntegerNetworkTest : public testing::TestWithParam<Variant> {
 protected:
  static constexpr size_t kRecords = 21;

  Random random_{3};
  ModelData model_ = RandomModel(GetParam().toml);
  Examples records_ = RandomExamples(model_, kRecords, random_);
};

TEST_P(IntegerNetworkTest, SpikesAreThoseOfTheScalarReferenceOnEveryTarget) {
  const Network floats = model_.MakeNetwork();
  IntegerNetwork network(model_, {});
  std::vector<size_t> fired(model_.settings.spiking.layers.size());
  for (size_t row = 0; row < 4; ++row) {
    network.Run(records_[row]);
    const InputSpikes input = network.input();
    std::vector<SpikeBits> expected;
    for (size_t i = 0; i < model_.settings.spiking.layers.size(); ++i) {
      const IntegerNeurons layer = RoundLayer(model_, floats.layout(), i);
      expected.push_back(i == 0 ? PlainSpikes(layer, input.bits, input.neurons)
                                : PlainSpikes(layer, expected.back(), {}));
      fired[i] += expected.back().Count(input.bits.steps() - 1);
    }
    ForEachSimdTarget([&] {
      network.Run(records_[row]);
      EXPECT_EQ(network.input().bits, input.bits) << SimdTarget();
      for (size_t i = 0; i < expected.size(); ++i)
        EXPECT_EQ(network.spikes(i), expected[i]) << SimdTarget();
    });
  }
  EXPECT_THAT(fired, testing::Each(testing::Gt(0)));
}

TEST_P(IntegerNetworkTest, LogitsAreTheSameBitsOnEveryTarget) {
  std::vector<float> first;
  ForEachSimdTarget([&] {
    IntegerNetwork network(model_, {});
    std::vector<float> all;
    for (size_t row = 0; row < kRecords; ++row)
      std::ranges::copy(network.Run(records_[row]), std::back_inserter(all));
    if (first.empty()) first = all;
    EXPECT_EQ(all, first) << SimdTarget();
  });
}

// Rounding moves a spike or a choice of keys here and there, so the typical record has to be near.
TEST_P(IntegerNetworkTest, LogitsAreNearThoseOfTheFloatNetwork) {
  Network floats = model_.MakeNetwork({.records = kRecords});
  const Matrix expected = floats.Forward(model_.weights, records_.Rows(0, kRecords));
  IntegerNetwork network(model_, {});
  std::vector<float> errors;
  for (size_t row = 0; row < kRecords; ++row) {
    const std::span<const float> logits = network.Run(records_[row]);
    for (size_t i = 0; i < logits.size(); ++i)
      errors.push_back(std::abs(logits[i] - expected[row][i]));
  }
  std::ranges::sort(errors);
  EXPECT_LT(errors[errors.size() / 2], 0.1);
}

INSTANTIATE_TEST_SUITE_P(Variants, IntegerNetworkTest, testing::ValuesIn(AllVariants()),
                         testing::PrintToStringParamName());

TEST(IntegerNetwork, NoSumOfAWideLayerLeaves16Bits) {
  ModelData model = RandomModel("spiking.layers = [600, 4]");
  const Network floats = model.MakeNetwork();
  Fill(floats.layout().Find("spiking.0.bias").In(model.weights), 100);
  Fill(floats.layout().Find("spiking.1.input").In(model.weights), 0.1F);
  IntegerNetwork network(model, {});
  network.Run(model.memory.replay[0]);
  EXPECT_EQ(network.spikes(0).Count(0), 600);
  EXPECT_EQ(network.spikes(1).Count(0), 4);
}

// One category, whose neuron fires at steps 1 and 2 of 4. Of the two spiking neurons, the first
// follows it, and the second gets too little from the first. Every norm gives (1, 0).
class TinyNetwork : public testing::Test {
 protected:
  TinyNetwork() {
    const Network network = model_.MakeNetwork();
    const Layout& layout = network.layout();
    model_.weights.resize(layout.size());
    for (const Tensor& tensor : layout.tensors()) {
      if (tensor.is_matrix) Fill(tensor.In(model_.weights), 1);
      if (tensor.name.ends_with("shift")) tensor.Vector(model_.weights)[0] = 1;
    }
    layout.Find("spiking.0.input").Unpack(std::vector<float>{0, 0, 2, 0}, model_.weights);
    layout.Find("spiking.0.recurrent").Unpack(std::vector<float>{0, 0.2F, 0, 0}, model_.weights);
  }

  std::vector<Operations> Count() {
    IntegerNetwork network(model_, model_.exits);
    const std::span<const float> logits = network.Run(std::vector{kFirstCategory});
    logits_.assign(logits.begin(), logits.end());
    network.Count(workload_);
    std::vector<Operations> counts;
    for (const Workload::Module& module : workload_.modules) counts.push_back(module.operations);
    return counts;
  }

  Settings settings_{.encoder = {.steps = 4},
                     .spiking = {.layers = {2}},
                     .attention = {.population = 1, .width = 2, .heads = 1, .feed_forward = 2}};
  Schema schema_{.features = {{"kind", true, {"tcp"}}}, .classes = {"normal", "scan"}};
  ModelData model_{settings_, schema_, Encoder(settings_.encoder, schema_.features, {Scale()})};
  Workload workload_;
  std::vector<float> logits_;
};

TEST_F(TinyNetwork, CountsAreThoseWorkedOutOnPaper) {
  EXPECT_THAT(
      Count(),
      ElementsAreArray<Operations>({
          {.spikes = 2, .neuron_updates = 4},
          // Two input and two lateral spikes meet one weight each. Dense: 4 x 2 x 2 + 3 x 2 x 2.
          {.spikes = 2, .neuron_updates = 8, .effective_acs = 4, .dense = 28},
          {},
          // One rate to six outputs, one query and key of two values, and a value for each query.
          {.effective_macs = 6 + 2 + 4, .dense = 12 + 16},
          // One value of each token to six outputs, all scores, the chosen values, and the output
          // layer.
          {.effective_macs = 12 + 8 + 4 + 8, .dense = 24 + 16 + 8},
          {.effective_macs = 4 + 4, .dense = 8 + 4},
          {.effective_macs = 2 + 2, .dense = 4 + 4},  // The head, and the bypass.
          {},
      }));
  EXPECT_THAT(logits_, ElementsAre(testing::FloatEq(1.5F), testing::FloatEq(1.5F)));
  const Hardware hardware{
      .add_pj = 1, .mac_pj = 10, .active_update_pj = 1000, .idle_update_pj = 10'000};
  EXPECT_DOUBLE_EQ(Joules(workload_.PerRecord(), hardware), 1e-12 * (4 + 560 + 4000 + 80'000));
}

TEST_F(TinyNetwork, ASureExitEndsTheRunAndOnlyWhatRanIsCounted) {
  model_.exits[0] = {.steps = 2, .weights = {0, 3, 1, 1}, .bias = {0, 1}, .margin = 3.9F};
  EXPECT_THAT(Count(), ElementsAreArray<Operations>(
                           {{.spikes = 2, .neuron_updates = 4},
                            {.spikes = 1, .neuron_updates = 4, .effective_acs = 1, .dense = 12},
                            {.effective_macs = 1, .dense = 4},
                            {},
                            {},
                            {},
                            {},
                            {}}));
  EXPECT_THAT(logits_, ElementsAre(0, testing::FloatEq(4)));
  EXPECT_EQ(workload_.exits[0].records, 1);

  model_.exits[0].margin = 4.1F;
  Count();
  EXPECT_THAT(logits_, testing::Each(testing::FloatEq(1.5F)));
  EXPECT_EQ(workload_.exits[0].records, 1);
}

}  // namespace
}  // namespace neuropulse
