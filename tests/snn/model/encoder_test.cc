#include "snn/model/encoder.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "snn/kernels/targets.h"
#include "support/property.h"

namespace neuropulse {
namespace {

using testing::Each;
using testing::ElementsAre;

Encoder OneNumber(std::vector<float> knots, Settings::Encoder settings = {.neurons = 8}) {
  return {settings, std::vector<Feature>{{"x"}}, {Scale(std::move(knots))}};
}

std::vector<std::vector<uint32_t>> SpikesOf(const Encoder& encoder, float value, size_t steps = 16,
                                            uint64_t noise = 0) {
  InputSpikes spikes(1, steps);
  encoder.Fire(std::vector{encoder.Encode(0, value)}, noise, spikes);
  std::vector<std::vector<uint32_t>> times(encoder.neurons());
  for (uint32_t t = 0; t < steps; ++t) {
    spikes.bits.ForEach(t, [&](size_t i) { times.at(spikes.neurons[i]).push_back(t); });
  }
  return times;
}

TEST(Scale, DecodeGivesTheRoundestNumberOfACode) {
  const Scale scale({-90, 0, 0.37F, 255, 1e6});
  for (const float value : {-1000.0F, -90.0F, -3.0F, 0.0F, 0.05F, 0.37F, 60.0F, 255.0F, 5000.0F}) {
    EXPECT_EQ(scale.Decode(scale.Encode(value)), value);
  }
  for (Code code = kFirstInside; code < kFirstAbove + 20; code += 7) {
    EXPECT_EQ(scale.Encode(scale.Decode(code)), code);
  }
}

TEST(Scale, PositionIsTheMeanOfTheLogarithmicAndTheQuantilePosition) {
  // log(1 + 9) / log(1 + 999) = 1/3, and 9 is knot 1 of 0 to 4.
  EXPECT_EQ(Scale({0, 9, 20, 30, 999}).Encode(9) - kFirstInside,
            std::lround(4095 * (1 / 3.0 + 0.25) / 2));
  // Two knots have no quantile position, and the logarithm keeps the sign.
  EXPECT_EQ(Scale({-99, 9}).Encode(-9) - kFirstInside, 1365);
}

TEST(Scale, FitLeavesOutWhatIsNotFinite) {
  EXPECT_THAT(Scale::Fit({3, INFINITY, NAN, 1, 3, -INFINITY}).knots(), ElementsAre(1, 3));
  EXPECT_THAT(Scale::Fit({NAN}).knots(), ElementsAre(0));
}

TEST(Scale, CodesNeverFallAsValuesRiseAndMarkWhatIsOutside) {
  CheckProperty([](const std::vector<float>& fitted, std::vector<float> values) {
    const Scale scale = Scale::Fit(fitted);
    values.insert(values.end(), fitted.begin(), fitted.end());
    values.insert(values.end(), {-INFINITY, INFINITY});
    std::ranges::sort(values);
    Code last = kMissingCode + 1;
    for (const float value : values) {
      const Code code = scale.Encode(value);
      RC_ASSERT(code >= last && code < kNumberCodes);
      RC_ASSERT((code < kFirstInside) == (value < scale.knots().front()));
      RC_ASSERT((code >= kFirstAbove) == (value > scale.knots().back()));
      last = code;
    }
  });
}

TEST(Encoder, ChancesFollowEquations1And2) {
  const Encoder encoder = OneNumber({0, 1});
  InputSpikes spikes(1, 1);
  encoder.Fire(std::vector{encoder.Encode(0, 0)}, 0, spikes);
  EXPECT_NEAR(spikes.rates[0] / 65536.0, 0.63212, 1e-4);  // 1 - exp(-1)
  EXPECT_NEAR(spikes.rates[1] / 65536.0, 0.22069, 1e-4);  // 1 - exp(-exp(-1 / (2 x 0.6^2)))
  EXPECT_THAT(std::span(spikes.rates).subspan(2), Each(0));
}

TEST(Encoder, EachIntervalHasANeuron) {
  const Scale scale({0, 100});
  const Encoder encoder({.neurons = 2}, std::vector<Feature>{{"x"}}, {scale},
                        {Cuts{scale.Encode(10), scale.Encode(11)}});
  const auto marked = [&](float value) {
    std::vector<size_t> fired;
    const auto times = SpikesOf(encoder, value);
    for (size_t i = 2; i < times.size(); ++i) {
      if (!times[i].empty()) fired.push_back(i);
    }
    return fired;
  };
  for (const auto& [value, neuron] : std::vector<std::pair<float, size_t>>{
           {-1, 2}, {101, 3}, {9, 4}, {10, 5}, {11, 6}, {100, 6}, {0, 4}}) {
    EXPECT_THAT(marked(value), ElementsAre(neuron)) << value;
  }
  EXPECT_THAT(SpikesOf(encoder, kMissing), Each(testing::IsEmpty()));
}

TEST(Encoder, RegularSpikesComeWhenTheRunningSumStepsUp) {
  // p = 0.632 and the phase is 0.618: the sums are 1.25, 1.88, 2.51, 3.15, 3.78, 4.41.
  ForEachSimdTarget(
      [] { EXPECT_THAT(SpikesOf(OneNumber({0, 1}), 0, 6)[0], ElementsAre(0, 2, 3, 5)); });
}

TEST(Encoder, PoissonSpikesHaveTheRightRateAndDependOnlyOnTheRecord) {
  const Encoder encoder = OneNumber({0, 1}, {.neurons = 8, .poisson = true});
  const auto spikes = SpikesOf(encoder, 0, 10'000);
  EXPECT_NEAR(spikes[0].size(), 6321, 200);
  EXPECT_NEAR(spikes[1].size(), 2207, 200);
  EXPECT_EQ(spikes, SpikesOf(encoder, 0, 10'000));
  EXPECT_NE(spikes, SpikesOf(encoder, 0, 10'000, /*noise=*/1));
}

TEST(Encoder, MissingValueIsSilent) {
  EXPECT_THAT(SpikesOf(OneNumber({0, 1}), kMissing), Each(testing::IsEmpty()));
}

TEST(Encoder, ValuesOutsideTheRangeLookDifferentAlsoForAConstantColumn) {
  for (const Encoder& encoder : {OneNumber({0, 5}), OneNumber({5})}) {
    std::set<std::vector<std::vector<uint32_t>>> patterns;
    for (const float value : {-1000.0F, -0.1F, 5.0F, 5.1F, 15.0F, INFINITY}) {
      EXPECT_TRUE(patterns.insert(SpikesOf(encoder, value)).second) << value;
    }
  }
}

TEST(Encoder, EachCategoryHasANeuronAndUnseenOnesShareAnother) {
  const Encoder encoder({}, std::vector<Feature>{{"kind", true, {"tcp", "udp"}}}, {Scale()});
  const auto fires = testing::Not(testing::IsEmpty());
  const auto silent = testing::IsEmpty();
  EXPECT_THAT(SpikesOf(encoder, 1), ElementsAre(silent, silent, fires));
  EXPECT_THAT(SpikesOf(encoder, kOtherCategory), ElementsAre(fires, silent, silent));
  EXPECT_THAT(SpikesOf(encoder, kMissing), Each(silent));
}

TEST(Encoder, FixedPopulationsStillTellValuesOutsideTheRangeFromItsEdges) {
  const Encoder encoder =
      OneNumber({0, 10}, {.intervals = 0, .steps = 16, .fixed_populations = true});
  std::set<std::vector<std::vector<uint32_t>>> patterns;
  for (const float value : {-1e6F, -0.01F, 0.0F, 10.0F, 10.01F, 1e9F})
    patterns.insert(SpikesOf(encoder, value));
  EXPECT_EQ(encoder.neurons(), 8);
  EXPECT_EQ(patterns.size(), 6);
}

TEST(Encoder, CategoriesOfAFixedPopulationDifferAndStayWhenMoreCome) {
  const auto with = [](size_t categories) {
    return Encoder({.intervals = 0, .steps = 16, .fixed_populations = true},
                   std::vector<Feature>{{"kind", true, std::vector<std::string>(categories)}},
                   {Scale()});
  };
  const Encoder few = with(12);
  const Encoder many = with(kMaxCategories);
  std::set<std::vector<std::vector<uint32_t>>> patterns;
  for (int category = -1; category < static_cast<int>(kMaxCategories); ++category)
    patterns.insert(SpikesOf(many, static_cast<float>(category)));
  EXPECT_EQ(patterns.size(), 1 + kMaxCategories);
  EXPECT_EQ(many.neurons(), 8);
  EXPECT_EQ(SpikesOf(many, 11), SpikesOf(few, 11));
  EXPECT_THAT(SpikesOf(few, kMissing), Each(testing::IsEmpty()));
}

}  // namespace
}  // namespace neuropulse
