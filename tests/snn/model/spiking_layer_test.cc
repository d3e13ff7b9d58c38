// Voltage traces worked out by hand. The leak is set to one half, and the threshold rests at 1.
#include "snn/model/spiking_layer.h"

#include <gmock/gmock.h>

#include <numbers>

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

// One input that fires as `input` says, and two neurons.
struct Circuit {
  std::vector<int> input;
  std::vector<float> weights = {0, 0};
  std::vector<float> bias = {0, 0};
  std::vector<float> recurrent = {0, 0, 0, 0};
  Settings settings = {.spiking = {.dt_ms = std::numbers::ln2, .tau_ms = 1}};
};

struct Trace {
  std::vector<float> margins;  // Voltage less threshold.
  std::vector<int> spikes;
};

Trace RunCircuit(Circuit circuit, uint32_t neuron = 0) {
  const size_t steps = circuit.settings.encoder.steps = circuit.input.size();
  Layout layout;
  SpikingLayer layer("l", circuit.settings, 1, 2, {.records = 1}, layout);
  Floats weights(layout.size());
  layout.Find("l.input").Unpack(circuit.weights, weights);
  layout.Find("l.bias").Unpack(circuit.bias, weights);
  layout.Find("l.recurrent").Unpack(circuit.recurrent, weights);
  Events input(steps, 1);
  for (size_t t = 0; t < steps; ++t) input.Close(t, circuit.input[t]);
  layer.Forward(weights, 0, input);
  Trace trace;
  for (size_t t = 0; t < steps; ++t) {
    trace.margins.push_back(layer.margins(0)[t][neuron]);
    trace.spikes.push_back(static_cast<int>(std::ranges::count(layer.spikes(0).At(t), neuron)));
  }
  return trace;
}

auto Near(const std::vector<float>& expected) { return Pointwise(FloatNear(1e-6), expected); }

TEST(SpikingLayer, VoltageLeaksAwayWithoutInput) {
  // V = 0.8, 0.4, 0.2, 0.1
  const Trace trace = RunCircuit({.input = {1, 0, 0, 0}, .weights = {0.8, 0}});
  EXPECT_THAT(trace.margins, Near({-0.2, -0.6, -0.8, -0.9}));
  EXPECT_THAT(trace.spikes, ElementsAre(0, 0, 0, 0));
}

TEST(SpikingLayer, SpikeResetsTheVoltageAndRaisesTheThreshold) {
  // V = 0.6, 0.9, 1.05, then 0.6, 0.9, 1.05 against thresholds of 1.1, 1.01, 1.001
  const Trace trace = RunCircuit({.input = {1, 1, 1, 1, 1, 1}, .weights = {0.6, 0}});
  EXPECT_THAT(trace.margins, Near({-0.4, -0.1, 0.05, -0.5, -0.11, 0.049}));
  EXPECT_THAT(trace.spikes, ElementsAre(0, 0, 1, 0, 0, 1));
}

TEST(SpikingLayer, AdaptationSkipsSpikesThatAFixedThresholdGives) {
  // V = 1.05, 1.05, 1.575, 1.05 against thresholds of 1, 1.1, 1.01, 1.101
  Circuit circuit{.input = {0, 0, 0, 0}, .bias = {1.05, 0}};
  EXPECT_THAT(RunCircuit(circuit).margins, Near({0.05, -0.05, 0.565, -0.051}));
  EXPECT_THAT(RunCircuit(circuit).spikes, ElementsAre(1, 0, 1, 0));
  circuit.settings.ablation.fixed_threshold = true;
  EXPECT_THAT(RunCircuit(circuit).spikes, ElementsAre(1, 1, 1, 1));
}

TEST(SpikingLayer, LateralSpikeArrivesOneStepLater) {
  const Circuit circuit{.input = {1, 0, 0}, .weights = {2, 0}, .recurrent = {0, 0.7, 0, 0}};
  EXPECT_THAT(RunCircuit(circuit, 0).spikes, ElementsAre(1, 0, 0));
  EXPECT_THAT(RunCircuit(circuit, 1).margins, Near({-1, -0.3, -0.65}));
}

TEST(SpikingLayer, VoltageMustExceedTheThreshold) {
  EXPECT_THAT(RunCircuit({.input = {1}, .weights = {1, 0}}).spikes, ElementsAre(0));
}

}  // namespace
}  // namespace neuropulse
