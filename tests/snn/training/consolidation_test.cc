#include "snn/training/consolidation.h"

#include <gmock/gmock.h>

#include <numeric>

#include "snn/model/softmax.h"
#include "snn/training/stepper.h"
#include "support/models.h"

namespace neuropulse {
namespace {

using testing::Each;
using testing::FloatNear;
using testing::Pointwise;

class ConsolidationTest : public testing::Test {
 protected:
  Floats MeanCoactivity(const Examples& batch) const {
    Network network = model_.MakeNetwork({.records = batch.size(), .backward = true});
    network.Forward(model_.weights, batch.Rows(0, batch.size()));
    Floats sums(model_.weights.size());
    network.AddCoactivity(batch.size(), sums);
    for (float& sum : sums) sum /= static_cast<float>(batch.size());
    return sums;
  }

  Random random_{1};
  ModelData model_ = RandomModel("");
  Layout layout_ = model_.MakeNetwork().layout();
  Examples rows_ = RandomExamples(model_, 30, random_);
  TaskTrace trace_{model_.weights, Floats(layout_.size()), Floats(layout_.size())};
};

TEST_F(ConsolidationTest, StepperKeepsTheMovingAverageOfEquation14) {
  const Examples second = RandomExamples(model_, 30, random_);
  Floats expected = MeanCoactivity(rows_);
  std::ranges::transform(expected, MeanCoactivity(second), expected.begin(),
                         [](float a, float b) { return 0.95F * 0.05F * a + 0.05F * b; });
  ThreadPool pool(2);
  Stepper stepper(model_, {}, pool);
  stepper.Step(rows_, 0, 1);
  stepper.Step(second, 0, 0);
  EXPECT_THAT(stepper.Coactivity(), Pointwise(FloatNear(1e-4), expected));
}

TEST_F(ConsolidationTest, EveryTensorOfEveryVariantGetsAnImportance) {
  for (const Variant& variant : AllVariants()) {
    model_ = RandomModel(variant.toml);
    Consolidate({model_.weights, MeanCoactivity(rows_), Floats(model_.weights.size())}, rows_,
                random_, model_);
    layout_ = model_.MakeNetwork().layout();
    for (const Tensor& tensor : layout_.tensors()) {
      if (model_.settings.encoder.steps == 1 && tensor.name.ends_with("recurrent")) continue;
      EXPECT_EQ(std::ranges::max(tensor.Packed(model_.importance.hebbian)), 1)
          << variant << tensor.name;
    }
  }
}

TEST_F(ConsolidationTest, OmegaIsScaledByThe95thPercentileAndNeverFalls) {
  const Tensor& tensor = layout_.Find("ffn.first.weight");
  std::vector<float> values(tensor.size());
  std::iota(values.begin(), values.begin() + 100, 1.0F);
  tensor.Unpack(values, trace_.coactivity);
  model_.importance.hebbian[tensor.offset] = 0.5;
  Consolidate(trace_, rows_, random_, model_);
  const std::vector<float> omega = tensor.Packed(model_.importance.hebbian);
  EXPECT_EQ(omega[0], 0.5);
  EXPECT_FLOAT_EQ(omega[23], 24 / 96.0F);
  EXPECT_EQ(omega[99], 1);
  EXPECT_EQ(omega[100], 0);
  EXPECT_THAT(layout_.Find("ffn.first.bias").Packed(model_.importance.hebbian), Each(1));
}

TEST_F(ConsolidationTest, FisherOfALogitsBiasIsItsVariance) {
  const Tensor& bias = layout_.Find("head.bias");
  bias.Vector(model_.weights)[2] = -100;
  Examples one{rows_.features};
  one.Append(rows_, 0);
  Network network = model_.MakeNetwork({.records = 1});
  const std::span<float> p = network.Forward(model_.weights, one.Rows(0, 1))[0];
  Softmax(p);
  Consolidate(trace_, one, random_, model_);
  EXPECT_THAT(bias.Packed(model_.importance.fisher),
              Pointwise(FloatNear(1e-5), {p[0] * (1 - p[0]), p[1] * (1 - p[1]), 0.0F}));
}

TEST_F(ConsolidationTest, PathImportanceIsTheFallInLossOverTheSquaredChange) {
  trace_.first_weights[0] -= 0.3F;
  trace_.path[0] = 2;
  trace_.path[1] = -2;
  Consolidate(trace_, rows_, random_, model_);
  EXPECT_NEAR(model_.importance.path[0], 2 / (0.09 + 0.01), 1e-3);
  EXPECT_EQ(model_.importance.path[1], 0);
}

}  // namespace
}  // namespace neuropulse
