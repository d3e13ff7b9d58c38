// The network's tests cover each kernel in use. These cover odd shapes and extreme values.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "base/random.h"
#include "snn/kernels/events.h"
#include "snn/kernels/least_squares.h"
#include "snn/kernels/matmul.h"
#include "snn/kernels/rowwise.h"
#include "snn/kernels/targets.h"
#include "snn/kernels/top_k.h"
#include "support/property.h"

namespace neuropulse {
namespace {

// Small whole numbers, so that every sum is exact.
MatrixBuffer WholeNumbers(size_t rows, size_t cols, Random& random) {
  MatrixBuffer buffer(rows, cols);
  for (size_t row = 0; row < rows; ++row) {
    for (float& value : buffer.Top(rows)[row]) value = static_cast<float>(random.Below(9)) - 4;
  }
  return buffer;
}

size_t AnySize(size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(1, limit)); }

TEST(Kernels, ProductsAreExactForAnyShape) {
  ForEachSimdTarget([] {
    CheckProperty([](uint64_t seed) {
      Random random(seed);
      const size_t m = AnySize(16);
      const size_t k = AnySize(10);
      const size_t n = AnySize(70);
      MatrixBuffer a = WholeNumbers(m, k, random);
      MatrixBuffer b = WholeNumbers(k, n, random);
      MatrixBuffer bias = WholeNumbers(1, n, random);
      MatrixBuffer turned(k, m);
      MatrixBuffer c(m, n);
      Transpose(a.Top(m), turned.Top(k));
      MatMul(a.Top(m), b.Top(k), bias.Top(1)[0], c.Top(m));
      AddMatMul(a.Top(m), b.Top(k), c.Top(m));
      AddTransposedMatMul(turned.Top(k), b.Top(k), c.Top(m));
      for (size_t i = 0; i < m * n; ++i) {
        float expected = bias.Top(1)[0][i % n];
        for (size_t j = 0; j < k; ++j) expected += 3 * a.Top(m)[i / n][j] * b.Top(k)[j][i % n];
        RC_ASSERT(c.Top(m)[i / n][i % n] == expected);
      }
    });
  });
}

TEST(Kernels, LeastSquaresFindsTheWeightsAndLeavesAnUnusedOneAtZero) {
  Random random(1);
  MatrixBuffer x = WholeNumbers(3000, 6, random);
  Fill(x.Top(3000).Cols(2, 1), 0);
  MatrixBuffer weights = WholeNumbers(6, 3, random);
  MatrixBuffer y(3000, 3);
  MatMul(x.Top(3000), weights.Top(6), {}, y.Top(3000));
  MatrixBuffer found = LeastSquares(x.Top(3000), y.Top(3000));
  for (size_t i = 0; i < 6; ++i) {
    for (size_t j = 0; j < 3; ++j)
      EXPECT_NEAR(found.Top(6)[i][j], i == 2 ? 0 : weights.Top(6)[i][j], 1e-3);
  }
}

TEST(Kernels, SilentRowsAreNeverRead) {
  ForEachSimdTarget([] {
    MatrixBuffer table(3, 70);
    Fill(table.Top(3), 2);
    Fill(table.Rows(1, 1), NAN);
    Events events(1, 3);
    std::ranges::copy(std::vector<uint32_t>{0, 2}, events.Open(0));
    events.Close(0, 2);
    MatrixBuffer sums(1, 70);
    SumRows(events, table.Top(3), Floats(70, 1), sums.Top(1));
    EXPECT_THAT(sums.Top(1)[0], testing::Each(5));
  });
}

TEST(Kernels, TopKSendsTiesToTheLowerKeyAndSurvivesHugeScores) {
  ForEachSimdTarget([] {
    constexpr size_t kQueries = 21;
    MatrixBuffer scores(4, kQueries);
    for (size_t key = 0; key < 4; ++key)
      Fill(scores.Rows(key, 1), std::array{-1e30F, 1e30F, 5.0F, 1e30F}[key]);
    std::vector<uint32_t> keys(3 * kQueries);
    const Choices chosen{keys.data(), 3, kQueries, kQueries};
    MatrixBuffer weights(3, kQueries);
    SoftmaxTopK(scores.Top(4), 1, chosen, weights.Top(3));
    for (size_t rank = 0; rank < 3; ++rank) {
      EXPECT_THAT(chosen[rank], testing::Each(std::array{1, 3, 2}[rank]));
      EXPECT_THAT(weights.Top(3)[rank],
                  testing::Each(testing::FloatNear(rank < 2 ? 0.5 : 0, 1e-7)));
    }
  });
}

TEST(Kernels, GeluIsTheExactForm) {
  ForEachSimdTarget([] {
    Floats x = {-1e30F, 1e30F};
    for (int i = -1000; i <= 1000; ++i) x.push_back(static_cast<float>(i) / 100);
    Floats y(x.size());
    MeanGelu({x.data(), 1, x.size(), 0}, y);
    for (size_t i = 0; i < x.size(); ++i) {
      ASSERT_NEAR(y[i], x[i] * std::erfc(-x[i] / std::numbers::sqrt2) / 2, 2e-6) << x[i];
    }
  });
}

}  // namespace
}  // namespace neuropulse
