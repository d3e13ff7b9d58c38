#include <gmock/gmock.h>

#include <cmath>

#include "snn/inference/engine.h"
#include "snn/model/model_file.h"
#include "snn/training/optimizer.h"
#include "snn/training/sampling.h"
#include "snn/training/schedule.h"
#include "snn/training/stepper.h"
#include "snn/training/trainer.h"
#include "support/models.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

TEST(Optimizer, FirstStepsMatchAdamWWorkedOutByHand) {
  Layout layout;
  const Tensor matrix = layout.AddMatrix("m", 1, 2, 1, 1);
  const Tensor vector = layout.AddVector("v", 1, 0);
  Floats weights(layout.size());
  matrix.Unpack(std::vector<float>{1, 1}, weights);
  vector.Unpack(std::vector<float>{1}, weights);
  Optimizer optimizer(layout, {.weight_decay = 0.5, .clip = 1}, weights);
  ThreadPool pool(2);
  std::vector<Floats> gradients(2, Floats(layout.size()));

  // The workers' sum is 4, clipped to 1. Adam's first step is the learning rate.
  gradients[0][0] = 1;
  gradients[1][0] = 3;
  optimizer.Step(gradients, 0.1, pool);
  EXPECT_THAT(matrix.Packed(weights), ElementsAre(FloatNear(0.85, 1e-6), FloatNear(0.95, 1e-6)));
  EXPECT_THAT(vector.Packed(weights), ElementsAre(1));

  // m = (0.09 - 0.05) / 0.19, and v = (0.000999 + 0.00025) / 0.001999
  gradients[1][0] = -0.5;
  optimizer.Step(gradients, 0.1, pool);
  EXPECT_NEAR(weights[0], 0.85 * 0.95 - 0.1 * 0.210526 / std::sqrt(0.624812), 1e-5);
  EXPECT_EQ(optimizer.transposed(), layout.Transposed(weights));
}

TEST(Optimizer, AnchorPullsBackAndPlasticityScalesTheStep) {
  Layout layout;
  layout.AddMatrix("m", 1, 3, 1, 1);
  Floats weights(layout.size());
  Optimizer optimizer(layout, {.weight_decay = 0, .clip = 100}, weights);
  Floats stiffness(layout.size());
  Floats plasticity(layout.size(), 1);
  stiffness[1] = 50;
  plasticity[2] = 0.2F;
  optimizer.Anchor(stiffness, plasticity);
  ThreadPool pool(1);
  std::vector<Floats> gradients(1, Floats(layout.size()));
  for (int step = 0; step < 400; ++step) {
    std::fill_n(gradients[0].begin(), 3, -1.0F);
    optimizer.Step(gradients, 0.001, pool);
  }
  // The second rests where its pull equals the gradient. The loss fell by as much as each moved.
  const auto expected =
      ElementsAre(FloatNear(0.4, 1e-4), FloatNear(1 / 50.0, 1e-4), FloatNear(0.08, 1e-4));
  EXPECT_THAT(layout.Find("m").Packed(weights), expected);
  EXPECT_THAT(layout.Find("m").Packed(optimizer.path()), expected);
}

TEST(Schedule, StalledValidationEndsTheRunEarlyWithSmallSteps) {
  Schedule schedule({.rounds = 30, .patience = 2, .learning_rate = 1}, 10);
  EXPECT_DOUBLE_EQ(schedule.LearningRate(0), 0.2);
  EXPECT_TRUE(schedule.EndRound(5));
  EXPECT_TRUE(schedule.EndRound(4));
  EXPECT_FALSE(schedule.EndRound(4.5));
  EXPECT_DOUBLE_EQ(schedule.LearningRate(9), 1);
  schedule.EndRound(4.5);
  schedule.EndRound(4.5);
  EXPECT_NEAR(schedule.LearningRate(9), 0.05, 1e-12);
  EXPECT_FALSE(schedule.done());
  schedule.EndRound(4.5);
  EXPECT_TRUE(schedule.done());
}

TEST(Examples, SplitHoldsOutEachClassAndKeepsItsLastRow) {
  std::vector<uint16_t> labels(100, 0);
  labels.insert(labels.end(), {1, 1, 2});
  Random random(1);
  const Split split = SplitRows(labels, 3, 0.5, random);
  std::vector<int> held(3);
  for (const uint32_t row : split.validation) {
    ++held[labels[row]];
    EXPECT_FALSE(std::ranges::binary_search(split.training, row));
  }
  EXPECT_THAT(held, ElementsAre(50, 1, 0));
  EXPECT_EQ(split.training.size(), 52);
}

TEST(Examples, SamplerDrawsClassesByTheRootOfTheirSize) {
  std::vector<uint16_t> labels(810, 0);
  labels.resize(820, 1);
  BalancedSampler sampler(labels, 2, 0.5);
  Random random(1);
  int rare = 0;
  for (int i = 0; i < 20'000; ++i) rare += labels[sampler.Next(random)];
  EXPECT_NEAR(rare, 2000, 150);
  EXPECT_NEAR(sampler.boosts()[1], 0.1 / (10 / 820.0), 1e-9);
}

TEST(Examples, DropoutMakesItsShareOfValuesMissing) {
  std::vector<Code> codes(10'000, 5);
  Random random(1);
  DropValues(0.1, random, codes);
  EXPECT_NEAR(std::ranges::count(codes, kMissingCode), 1000, 100);
  EXPECT_NEAR(std::ranges::count(codes, 5), 9000, 100);
}

TEST(Stepper, ThreadsShareABatchWithoutChangingItsGradient) {
  Random random(1);
  ModelData one = RandomModel("");
  ModelData three = one;
  const Examples batch = RandomExamples(one, 50, random);
  ThreadPool single(1);
  ThreadPool triple(3);
  Stepper alone(one, {}, single);
  Stepper shared(three, {}, triple);
  const double first = alone.Step(batch, 0.001);
  EXPECT_NEAR(shared.Step(batch, 0.001), first, 1e-6);
  const double second = alone.Step(batch, 0.001);
  EXPECT_NEAR(shared.Step(batch, 0.001), second, 1e-4);
  EXPECT_LT(second, first);
}

// Class 1 is the exclusive or of two signs, which no linear model can learn. Class 2 is rare.
Dataset Toy(size_t rows, uint64_t seed) {
  Dataset data{.schema = {.features = {{"x"}, {"y"}}, .classes = {"normal", "xor", "rare"}},
               .columns = {{}, {}}};
  Random random(seed);
  for (size_t row = 0; row < rows; ++row) {
    const bool rare = row % 40 == 0;
    const double x = random.Uniform(1, 2) * (random.Chance(0.5) ? 1 : -1);
    const double y =
        rare ? random.Uniform(-0.2, 0.2) : random.Uniform(1, 2) * (random.Chance(0.5) ? 1 : -1);
    data.columns[0].push_back(static_cast<float>(x));
    data.columns[1].push_back(static_cast<float>(y));
    data.labels.push_back(rare ? 2 : static_cast<uint16_t>(x * y > 0));
  }
  return data;
}

TrainOptions SmallRun(const std::string& toml = "") {
  return {.settings = RandomModel(toml).settings, .threads = 2};
}

TEST(Trainer, LearnsAToyTaskAndItsRareClassFrom400Rows) {
  const ModelData model = TrainModel(Toy(400, 1), SmallRun("encoder.steps = 16"));
  const Dataset test = Toy(1000, 2);
  Engine engine(model);
  std::vector<int> right(3);
  for (size_t row = 0; row < 1000; ++row) {
    const std::array record = {test.columns[0][row], test.columns[1][row]};
    Verdict verdict;
    engine.Score({record.data(), 1, 2, 2}, {&verdict, 1});
    right[test.labels[row]] += verdict.class_id == test.labels[row] ? 1 : 0;
  }
  EXPECT_GE(right[0] + right[1], 950);
  EXPECT_GE(right[2], 22);
}

TEST(Trainer, SameSeedAndThreadsGiveTheSameFile) {
  TrainOptions options = SmallRun("training.rounds = 2\nencoder.poisson = true");
  const std::string first = SerializeModel(TrainModel(Toy(300, 1), options));
  EXPECT_EQ(SerializeModel(TrainModel(Toy(300, 1), options)), first);
  options.seed = 2;
  EXPECT_NE(TrainModel(Toy(300, 1), options).weights, ParseModel(first, "").weights);
}

TEST(Trainer, StopsEarlyOnLabelsThatAreNoise) {
  Dataset data = Toy(200, 1);
  Random(1).Shuffle(data.labels);
  EXPECT_LT(TrainModel(data, SmallRun("training.rounds = 100")).training.rounds, 40);
}

}  // namespace
}  // namespace neuropulse
