#include "snn/model/intervals.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;

// Even codes from 100 to 298, with 40 rows each.
template <typename LabelOf>
Cuts Learn(const LabelOf& label_of, size_t most = 64) {
  std::vector<Code> codes;
  std::vector<uint16_t> labels;
  for (size_t row = 0; row < 4000; ++row) {
    codes.push_back(100 + 2 * (row % 100));
    labels.push_back(label_of(codes.back()));
  }
  return FitCuts(codes, labels, 3, most);
}

TEST(Intervals, CutsLieWhereTheClassChangesTheMostTellingFirst) {
  const auto label_of = [](Code code) { return code == 150 ? 2 : code < 200 ? 0 : 1; };
  EXPECT_THAT(Learn(label_of), ElementsAre(149, 151, 199));
  EXPECT_THAT(Learn(label_of, 2), ElementsAre(199));
  EXPECT_THAT(Learn(label_of, 0), ElementsAre());
}

TEST(Intervals, NoiseGetsNoCut) {
  Random random(1);
  EXPECT_THAT(Learn([&](Code /*code*/) { return random.Below(3); }), ElementsAre());
}

}  // namespace
}  // namespace neuropulse
