#include "snn/inference/integer_attention.h"

#include <gmock/gmock.h>

#include <numeric>

#include "snn/kernels/matmul.h"
#include "snn/model/sparse_attention.h"

namespace neuropulse {
namespace {

// 53 tokens have k = 7, and three windows of 21 keys, of which the last overlaps.
class WindowsInEngine : public testing::Test {
 protected:
  static constexpr size_t kTokens = 53;
  static constexpr size_t kWidth = 16;

  // Whole numbers with a peak of 127 lose nothing in int8.
  WindowsInEngine() {
    Random random(2);
    for (size_t row = 0; row < 3 * kWidth; ++row) {
      for (float& value : qkv_.All()[row])
        value = (row % 8 == 0 ? 127 : static_cast<float>(random.Below(201)) - 100) / 64;
    }
  }

  std::vector<float> Run(TokenBuffer& out) {
    std::vector<float> weights(2 * kTokens * kTokens);
    attention_.Run(qkv_.All(), out.Zeros(), weights);
    return weights;
  }

  Settings settings_{.spiking = {.layers = {kTokens}},
                     .attention = {.population = 1, .width = kWidth, .window = 3}};
  IntegerAttention attention_{settings_, 2};
  TokenBuffer qkv_{3 * kWidth, kTokens};
  TokenBuffer out_{kWidth, kTokens};
};

TEST_F(WindowsInEngine, GiveWhatTheFloatNetworkDoes) {
  Run(out_);
  MatrixBuffer by_token(kTokens, 3 * kWidth);
  Transpose(qkv_.All(), by_token.Top(kTokens));
  MatrixBuffer expected(kTokens, kWidth);
  SparseAttention(settings_, 2, {.records = 1})
      .Forward(by_token.Top(kTokens), expected.Top(kTokens));
  for (size_t token = 0; token < kTokens; ++token) {
    for (size_t i = 0; i < kWidth; ++i)
      EXPECT_NEAR(out_.All()[i][token], expected.Top(kTokens)[token][i], 1e-3);
  }
}

TEST_F(WindowsInEngine, ShowTheWeightsThatGaveTheOutput) {
  const std::vector<float> weights = Run(out_);
  for (size_t channel = 0; channel < kWidth; ++channel) {
    const std::span<const float> values = qkv_.All()[2 * kWidth + channel];
    for (size_t query = 0; query < kTokens; ++query) {
      const float* own = &weights[(channel / 8 * kTokens + query) * kTokens];
      EXPECT_EQ(kTokens - std::count(own, own + kTokens, 0.0F), 7);
      EXPECT_NEAR(std::inner_product(values.begin(), values.end(), own, 0.0),
                  out_.All()[channel][query], 1e-5);
    }
  }
}

TEST_F(WindowsInEngine, CountOnlyTheirOwnScores) {
  Fill(qkv_.All(), 1);
  Run(out_);
  EXPECT_EQ(attention_.Count(qkv_.All()), (Operations{.effective_acs = 8 * 2 * kWidth * kTokens,
                                                      .effective_macs = kWidth * kTokens * (21 + 7),
                                                      .dense = 2 * kWidth * kTokens * kTokens}));
}

}  // namespace
}  // namespace neuropulse
