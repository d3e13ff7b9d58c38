#include "neuropulse/input.h"

#include <array>
#include <cmath>
#include <numeric>

#include "neuropulse/neuropulse.h"
#include "support/files.h"
#include "support/models.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::IsNan;

// The same three records as a file, and as a frame with other spellings in another order.
class Frames : public testing::Test {
 protected:
  Scratch scratch_;
  Input file_{.files = {scratch_.Write(
                  "id,a,b,kind,c,label\n1,0.5,-,TCP,0,normal\n2,-3,1,7,1,Scan\n3,,2,,0,scan\n")}};
  std::array<float, 12> cells_ = {0, 0, NAN, 0.5, 1, 1, 1, -3, 0, 99, 2, NAN};
  DataFrame frame_{.rows = 3,
                   .columns = {{"C", cells_.data(), 4},
                               {"kind", &cells_[1], 4, {" tcp", "7"}},
                               {"b", &cells_[2], 4},
                               {"a", &cells_[3], 4}}};
  Input memory_{.files = {}, .frame = &frame_};
  Model model_{std::make_shared<ModelData>(RandomModel(""))};
};

TEST_F(Frames, GiveTheLogitsOfTheFile) {
  const Predictions expected = Predict(model_, file_);
  EXPECT_EQ(expected.logits.size(), 9);
  EXPECT_EQ(Predict(model_, memory_).logits, expected.logits);
  EXPECT_EQ(Predict(model_, memory_).verdicts, expected.verdicts);
}

TEST_F(Frames, NameTheRowAndColumnOfABadCell) {
  frame_.columns[0].words = {"0", "many"};
  EXPECT_THAT([&] { Predict(model_, memory_); },
              FailsWith("the frame, row 1: column 'C': 'many' is not a number"));
  frame_.columns.pop_back();
  EXPECT_THAT([&] { Predict(model_, memory_); },
              FailsWith("missing column 'a'; it has 'C', 'kind', 'b'"));
}

TEST_F(Frames, HaveLabelsThatNoColumnsNameCanHide) {
  frame_.labels = {"a", cells_.data(), 4, {"normal", "flood"}};
  const Evaluation evaluation = Evaluate(model_, memory_);
  EXPECT_EQ(evaluation.classes[0].rows, 2);
  EXPECT_EQ(evaluation.classes[2].rows, 1);
}

TEST_F(Frames, AreReadFromFilesWithoutIdentifiers) {
  const StoredTable table = ReadTable(file_);
  ASSERT_EQ(table.columns.size(), 4);
  EXPECT_THAT(table.columns[1].cells, ElementsAre(IsNan(), 1, 2));
  EXPECT_THAT(table.columns[1].words, testing::IsEmpty());
  EXPECT_THAT(table.columns[2].cells, ElementsAre(0, 1, IsNan()));
  EXPECT_THAT(table.columns[2].words, ElementsAre("TCP", "7"));
  EXPECT_THAT(table.labels.value_or(StoredTable::Column()).cells, ElementsAre(0, 1, 1));
  EXPECT_EQ(ReadTable(file_, {"id"}).columns.size(), 5);
}

TEST_F(Frames, ShowAsManySpikesAsTheEngineCounts) {
  const Arrays<uint8_t> spikes = Spikes(model_, memory_);
  const Arrays<double> counts = OperationCounts(model_, file_, false);
  ASSERT_EQ(spikes.size(), 3);
  EXPECT_THAT(spikes[2].shape, ElementsAre(3, 6, 24));
  for (size_t layer = 0; layer < spikes.size(); ++layer) {
    const std::vector<double>& own = counts[layer].values;
    EXPECT_EQ(spikes[layer].name, counts[layer].name);
    EXPECT_EQ(std::ranges::count(spikes[layer].values, 1), own[0] + own[5] + own[10]);
  }
  EXPECT_THAT(AttentionInputs(model_, memory_)[1].shape, ElementsAre(3, 3, 2, 6, 4));
  const std::vector<float> weights = AttentionWeights(model_, memory_)[1].values;
  EXPECT_NEAR(std::reduce(weights.begin(), weights.end()), 3 * 2 * 6, 1e-3);
}

TEST_F(Frames, ThatWouldGiveAHugeArrayAreRefusedAtOnce) {
  frame_.rows = 1'000'000'000;
  EXPECT_THAT([&] { Spikes(model_, memory_); }, FailsWith("pass fewer at a time"));
}

}  // namespace
}  // namespace neuropulse
