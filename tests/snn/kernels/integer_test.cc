#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "base/random.h"
#include "snn/inference/integer_linear.h"
#include "snn/kernels/targets.h"
#include "snn/kernels/tokenwise.h"
#include "support/plain_neurons.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

int16_t Between(int low, int high, Random& random) {
  return static_cast<int16_t>(low + static_cast<int>(random.Below(high - low + 1)));
}

TEST(IntegerKernels, RegularPulsesFollowTheirFormula) {
  Random random(1);
  std::vector<uint16_t> rates = {0, 1, 65535, 65535, 32768};
  std::vector<uint16_t> phases = {65535, 65535, 0, 65535, 32768};
  while (rates.size() < 3 * kWordBits) {
    rates.push_back(random.Below(kFullRate));
    phases.push_back(random.Below(kFullRate));
  }
  SpikeBits expected(20, rates.size());
  for (size_t t = 0; t < expected.steps(); ++t) {
    for (size_t i = 0; i < rates.size(); ++i) {
      const size_t before = t * rates[i] + phases[i];
      expected.At(t)[i / kWordBits] |= ((before + rates[i]) / kFullRate - before / kFullRate)
                                       << (i % kWordBits);
    }
  }
  ForEachSimdTarget([&] {
    SpikeBits spikes(expected.steps(), rates.size());
    RegularPulses(rates, phases, spikes);
    EXPECT_EQ(spikes, expected) << SimdTarget();
  });
}

TEST(IntegerKernels, ASynapseRowHoldsEveryInt8) {
  for (int16_t low = -127; low <= 127; ++low) {
    BlockValues weights{low};
    weights[SynapseRow::kWords] = static_cast<int16_t>(-low);
    EXPECT_EQ(SynapseRow(weights).Weight(0), low);
    EXPECT_EQ(SynapseRow(weights).Weight(SynapseRow::kWords), -low);
    EXPECT_EQ(SynapseRow(weights).FanOut(), low == 0 ? 0 : 2);
  }
}

IntegerNeurons RandomLayer(size_t inputs, size_t blocks, int peak, Random& random) {
  IntegerNeurons layer{.leak = Between(0, 32767, random), .rise_keep = Between(0, 32767, random)};
  const auto values = [&](int low, int high) {
    BlockValues all{};
    for (int16_t& value : all) value = Between(low, high, random);
    return all;
  };
  for (size_t i = 0; i < blocks; ++i)
    layer.blocks.push_back({values(-peak, peak), values(1, peak), values(0, peak)});
  for (size_t i = 0; i < blocks * inputs; ++i) layer.input.emplace_back(values(-127, 127));
  for (size_t i = 0; i < blocks * blocks * kBlockNeurons; ++i)
    layer.recurrent.emplace_back(values(-127, 127));
  return layer;
}

// With 300 spikes a step the sums of words wrap around, and the higher peak saturates the voltages.
TEST(IntegerKernels, NeuronsFireAsTheScalarReferenceDoesAlsoInParts) {
  constexpr size_t kInputs = 640;
  constexpr size_t kSteps = 5;
  Random random(2);
  for (const auto& [blocks, peak] : {std::pair{1, 500}, {2, 32767}}) {
    const IntegerNeurons layer = RandomLayer(kInputs, blocks, peak, random);
    SpikeBits input(kSteps, kInputs);
    for (size_t t = 1; t < kSteps; ++t)
      std::ranges::generate(input.At(t), [&] { return random.Next(); });
    const SpikeBits expected = PlainSpikes(layer, input, {});
    EXPECT_GT(expected.Count(kSteps - 1), 10);
    NeuronState state(kSteps, blocks * kBlockNeurons);
    ForEachSimdTarget([&] {
      RunNeurons(layer, input, {}, 0, 2, state);
      RunNeurons(layer, input, {}, 2, kSteps, state);
      EXPECT_EQ(state.spikes, expected) << SimdTarget();
      std::vector<int16_t> counts(state.counts.size());
      for (size_t t = 0; t < kSteps; ++t) expected.ForEach(t, [&](size_t i) { ++counts[i]; });
      EXPECT_THAT(state.counts, testing::ElementsAreArray(counts));
    });
  }
}

// Each column reaches 127, so its scale is 1 and nothing is rounded.
TokenBuffer WholeColumns(size_t rows, size_t cols, Random& random) {
  TokenBuffer buffer(rows, cols);
  for (size_t row = 0; row < rows; ++row) {
    for (float& value : buffer.All()[row])
      value = row == 0 ? random.OneOf({-127.0F, 127.0F})
                       : static_cast<float>(Between(-127, 127, random));
  }
  return buffer;
}

float DotOfColumns(ConstMatrix a, size_t i, ConstMatrix b, size_t j) {
  float sum = 0;
  for (size_t row = 0; row < a.rows; ++row) sum += a[row][i] * b[row][j];
  return sum;
}

TEST(IntegerKernels, ProductsOfInt8ValuesAreExactForAnyShape) {
  Random random(3);
  for (size_t trial = 0; trial < 20; ++trial) {
    const size_t inputs = 1 + random.Below(40);
    const size_t outputs = 1 + random.Below(20);
    const size_t tokens = 1 + random.Below(20);
    const TokenBuffer weights = WholeColumns(inputs, outputs, random);
    const TokenBuffer x = WholeColumns(inputs, tokens, random);
    std::vector<float> first_token(RoundUp(inputs, kTile));
    for (size_t i = 0; i < inputs; ++i) first_token[i] = x.All()[i][0];
    ForEachSimdTarget([&] {
      const std::vector<float> bias(outputs, 3);
      TokenBuffer y(outputs, tokens);
      TokenLinear layer(weights.All(), bias, tokens);
      layer.Run(x.All(), Result::kSet, y.All());
      layer.Run(x.All(), Result::kAdd, y.All());
      VectorLinear single(weights.All(), bias);
      const std::span<const float> one = single.Run(first_token);
      for (size_t i = 0; i < outputs * tokens; ++i) {
        const float expected = DotOfColumns(weights.All(), i / tokens, x.All(), i % tokens) + 3;
        ASSERT_EQ(y.All()[i / tokens][i % tokens], 2 * expected) << SimdTarget();
        ASSERT_TRUE(i % tokens > 0 || one[i / tokens] == expected) << SimdTarget();
      }
    });
  }
}

TEST(IntegerKernels, HalvesRoundToEvenOnEveryTarget) {
  TokenBuffer x(5, 1);
  size_t row = 0;
  for (const float value : {127.0F, 0.5F, 1.5F, -2.5F, -126.5F}) x.All()[row++][0] = value;
  ForEachSimdTarget([&] {
    Int8Tokens rounded(5, 1);
    Quantize(x.All(), rounded);
    EXPECT_THAT(
        (std::vector{rounded.At(1, 0), rounded.At(2, 0), rounded.At(3, 0), rounded.At(4, 0)}),
        ElementsAre(0, 2, -2, -126))
        << SimdTarget();
  });
}

TEST(IntegerKernels, GeluIsNearItsDefinition) {
  ForEachSimdTarget([] {
    TokenBuffer x(1, 101);
    const auto input = [](size_t i) { return std::sinh((static_cast<float>(i) - 50) / 8); };
    for (size_t i = 0; i < 101; ++i) x.All()[0][i] = input(i);
    Gelu(x.All());
    for (size_t i = 0; i < 101; ++i)
      EXPECT_NEAR(x.All()[0][i], input(i) * std::erfc(-input(i) / std::numbers::sqrt2) / 2, 1e-3);
  });
}

TEST(IntegerKernels, TopKWeighsTheHighestAndTiesGoToTheLowerKey) {
  ForEachSimdTarget([] {
    TokenBuffer scores(4, 1);
    TokenBuffer weights(4, 1);
    size_t key = 0;
    for (const float score : {-1.0F, 2.0F, 6.0F, 2.0F}) scores.All()[key++][0] = score;
    WeighTopK(scores.All(), 0.25F, 2, weights.All());
    const ConstMatrix w = weights.All();
    EXPECT_THAT((std::vector{w[0][0], w[1][0], w[2][0], w[3][0]}),
                ElementsAre(0, FloatNear(0.26894, 1e-4), FloatNear(0.73106, 1e-4), 0));
  });
}

}  // namespace
}  // namespace neuropulse
