#include "snn/evaluation/metrics.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;

TEST(Metrics, MatchACaseWorkedOutByHand) {
  Scoreboard board;
  const auto add = [&](uint16_t label, uint16_t predicted, float score) {
    board.Add(
        {.class_id = predicted, .alert = score > 0.3, .score = score, .attack_log_odds = -score},
        label);
  };
  add(0, 0, 0.1);
  add(0, 0, 0.4);
  add(0, 1, 0.7);
  add(1, 1, 0.9);
  add(1, 0, 0.4);
  add(3, 1, 0.8);
  const Evaluation e =
      board.Summarize(std::vector<std::string>{"normal", "scan", "unused", "new"}, 3);
  EXPECT_DOUBLE_EQ(e.accuracy, 3 / 6.0);
  EXPECT_DOUBLE_EQ(e.by_class.accuracy, 4 / 6.0);
  EXPECT_EQ(e.by_class.detection_rate, 2 / 3.0);
  EXPECT_EQ(e.by_class.false_alarm_rate, 1 / 3.0);
  EXPECT_DOUBLE_EQ(e.by_alert.accuracy, 4 / 6.0);
  EXPECT_EQ(e.by_alert.detection_rate, 1);
  EXPECT_EQ(e.by_alert.false_alarm_rate, 2 / 3.0);
  EXPECT_DOUBLE_EQ(e.classes[0].alert_rate, 2 / 3.0);
  EXPECT_EQ(e.by_alert.auc, (3 + 1.5 + 3) / 9);
  EXPECT_EQ(e.by_class.auc, 1.5 / 9);
  EXPECT_DOUBLE_EQ(e.classes[1].precision, 1 / 3.0);
  EXPECT_DOUBLE_EQ(e.classes[1].recall, 1 / 2.0);
  EXPECT_DOUBLE_EQ(e.macro_f1, (2 / 3.0 + 0.4 + 0) / 3);
  EXPECT_THAT(e.confusion[0], ElementsAre(2, 1, 0, 0));
  EXPECT_THAT(e.confusion[3], ElementsAre(0, 1, 0, 0));
}

TEST(Metrics, FiguresThatNeedAttacksAreAbsentWithoutThem) {
  Scoreboard board;
  board.Add({}, 0);
  const Evaluation e = board.Summarize(std::vector<std::string>{"normal", "scan"}, 2);
  EXPECT_FALSE(e.by_alert.auc);
  EXPECT_FALSE(e.by_alert.detection_rate);
  EXPECT_EQ(e.by_alert.false_alarm_rate, 0);
}

TEST(Metrics, RocHasItsCornersAndCrossesTiesAtASlant) {
  Scoreboard board;
  for (const float score : {1.0F, 2.0F}) board.Add({.score = score}, 0);
  for (const float score : {2.0F, 3.0F}) board.Add({.score = score}, 1);
  EXPECT_THAT(board.Summarize(std::vector<std::string>{"normal", "scan"}, 2).by_alert.roc,
              ElementsAre(RocPoint{0, 0}, RocPoint{0, 0.5}, RocPoint{0.5, 1}, RocPoint{1, 1}));
}

TEST(Metrics, RocOfManyRowsHasFewPointsAndTheAreaOfTheAuc) {
  Random random(1);
  Scoreboard board;
  for (int row = 0; row < 40'000; ++row)
    board.Add({.score = static_cast<float>(random.Normal(row % 2, 1))}, row % 2);
  const BinaryMetrics metrics =
      board.Summarize(std::vector<std::string>{"normal", "scan"}, 2).by_alert;
  double area = 0;
  for (size_t i = 1; i < metrics.roc.size(); ++i) {
    area += (metrics.roc[i].false_alarm_rate - metrics.roc[i - 1].false_alarm_rate) *
            (metrics.roc[i].detection_rate + metrics.roc[i - 1].detection_rate) / 2;
  }
  EXPECT_LT(metrics.roc.size(), 500);
  EXPECT_NEAR(area, metrics.auc.value_or(0), 1e-4);
}

}  // namespace
}  // namespace neuropulse
