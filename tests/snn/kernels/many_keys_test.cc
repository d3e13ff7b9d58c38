#include <gmock/gmock.h>

#include <numeric>

#include "base/random.h"
#include "snn/inference/integer_linear.h"
#include "snn/kernels/targets.h"
#include "snn/kernels/tokenwise.h"
#include "snn/kernels/top_k.h"

namespace neuropulse {
namespace {

// Columns have few distinct values or many, of any size, so that ties and both zeros come up.
TokenBuffer ScoresWithTies(size_t keys, size_t queries, Random& random) {
  TokenBuffer scores(keys, queries);
  for (size_t query = 0; query < queries; ++query) {
    const float unit = random.OneOf({1e-38F, 1e-3F, 1.0F, 1e30F});
    const size_t levels = random.OneOf<size_t>({1, 3, 100'000});
    for (size_t key = 0; key < keys; ++key)
      scores.All()[key][query] =
          random.OneOf({-unit, unit}) * static_cast<float>(random.Below(levels));
  }
  return scores;
}

std::vector<uint32_t> BestBySorting(ConstMatrix scores, size_t query, size_t k) {
  std::vector<uint32_t> keys(scores.rows);
  std::iota(keys.begin(), keys.end(), 0);
  std::ranges::stable_sort(keys, std::greater(), [&](uint32_t key) { return scores[key][query]; });
  keys.resize(k);
  return keys;
}

void ExpectBothKernelsToChooseAsASort(const TokenBuffer& scores, size_t k) {
  const size_t queries = scores.All().cols;
  std::vector<uint32_t> lists(k * queries);
  const Choices chosen{lists.data(), k, queries, queries};
  TokenBuffer weights = scores;
  SoftmaxTopK(TokenBuffer(scores).All(), 1, chosen, weights.All().Rows(0, k));
  WeighTopK(TokenBuffer(scores).All(), 1, k, weights.All());
  for (size_t query = 0; query < queries; ++query) {
    std::vector<uint32_t> listed;
    std::vector<uint32_t> weighed;
    for (size_t rank = 0; rank < k; ++rank) listed.push_back(chosen[rank][query]);
    for (uint32_t key = 0; key < scores.All().rows; ++key) {
      if (weights.All()[key][query] > 0) weighed.push_back(key);
    }
    const std::vector<uint32_t> best = BestBySorting(scores.All(), query, k);
    EXPECT_THAT(listed, testing::UnorderedElementsAreArray(best)) << SimdTarget();
    EXPECT_THAT(weighed, testing::UnorderedElementsAreArray(best)) << SimdTarget();
  }
}

TEST(Kernels, TopKOfAnySizeChoosesAsAStableSortDoes) {
  Random random(5);
  for (const size_t k : {1, 6, 7, 16, 36, 37}) {
    const TokenBuffer scores = ScoresWithTies(37, 29, random);
    ForEachSimdTarget([&] { ExpectBothKernelsToChooseAsASort(scores, k); });
  }
}

}  // namespace
}  // namespace neuropulse
