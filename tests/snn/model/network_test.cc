#include "snn/model/network.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "snn/kernels/targets.h"
#include "support/models.h"
#include "support/reference.h"

namespace neuropulse {
namespace {

class NetworkTest : public testing::TestWithParam<Variant> {
 protected:
  static constexpr size_t kRecords = 7;
  static constexpr float kPenaltyScale = 0.5;

  NetworkTest() {
    for (size_t i = 0; i < kRecords; ++i) {
      references_.emplace_back(model_, examples_.Rows(i, 1)[0]).Logits();
      for (float& value : d_logits_.Top(kRecords)[i])
        value = static_cast<float>(random_.Normal(0, 1));
    }
  }

  double ReferenceLoss() {
    double loss = 0;
    for (size_t i = 0; i < kRecords; ++i) {
      const std::vector<double> logits = references_[i].Logits();
      loss += std::inner_product(logits.begin(), logits.end(), d_logits_.Top(kRecords)[i].begin(),
                                 kPenaltyScale * references_[i].penalty());
    }
    return loss;
  }

  // The slope of the reference along a direction in one tensor, by central differences.
  double Slope(const Tensor& tensor, const std::vector<double>& direction) {
    constexpr double kStep = 1e-7;
    const auto loss_after = [&](double step) {
      for (Reference& reference : references_) {
        Reference::Rows& weights = reference.weights(tensor.name);
        for (size_t i = 0; i < direction.size(); ++i) {
          weights[i / tensor.cols][i % tensor.cols] += step * direction[i];
        }
      }
      return ReferenceLoss();
    };
    const double above = loss_after(kStep);
    const double below = loss_after(-2 * kStep);
    loss_after(kStep);
    return (above - below) / (2 * kStep);
  }

  Random random_{7};
  ModelData model_ = RandomModel(GetParam().toml);
  Examples examples_ = RandomExamples(model_, kRecords, random_);
  Network network_ = model_.MakeNetwork({.records = kRecords, .backward = true});
  MatrixBuffer d_logits_{kRecords, 3};
  std::vector<Reference> references_;
};

TEST_P(NetworkTest, LogitsMatchThePlainReferenceOnEveryTarget) {
  ForEachSimdTarget([&] {
    const ConstMatrix logits = network_.Forward(model_.weights, examples_.Rows(0, kRecords));
    for (size_t i = 0; i < kRecords; ++i) {
      const std::vector<double> expected = references_[i].Logits();
      for (size_t c = 0; c < 3; ++c) EXPECT_NEAR(logits[i][c], expected[c], 1e-4) << SimdTarget();
    }
  });
}

TEST_P(NetworkTest, GradientOfEveryTensorMatchesFiniteDifferencesOnEveryTarget) {
  const Floats transposed = network_.layout().Transposed(model_.weights);
  std::map<std::string, Floats> by_target;
  ForEachSimdTarget([&] {
    Floats& gradients = by_target[SimdTarget()] = Floats(model_.weights.size());
    network_.Forward(model_.weights, examples_.Rows(0, kRecords));
    network_.Backward({model_.weights, transposed, gradients}, d_logits_.Top(kRecords),
                      kPenaltyScale);
  });
  for (const Tensor& tensor : network_.layout().tensors()) {
    std::vector<double> direction(tensor.size());
    for (double& value : direction) value = random_.Normal(0, 1);
    const double expected = Slope(tensor, direction);
    const bool has_no_past =
        model_.settings.encoder.steps == 1 && tensor.name.ends_with("recurrent");
    EXPECT_EQ(expected == 0, has_no_past) << tensor.name;
    for (const auto& [target, gradients] : by_target) {
      const std::vector<float> g = tensor.Packed(gradients);
      const double length = std::sqrt(std::inner_product(g.begin(), g.end(), g.begin(), 0.0));
      EXPECT_NEAR(std::inner_product(g.begin(), g.end(), direction.begin(), 0.0), expected,
                  5e-4 * length)
          << tensor.name << " on " << target;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, NetworkTest, testing::ValuesIn(AllVariants()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace neuropulse
