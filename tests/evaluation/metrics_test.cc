#include "evaluation/metrics.h"

#include <gmock/gmock.h>

namespace neuropulse {
namespace {

using testing::ElementsAre;

TEST(Metrics, MatchACaseWorkedOutByHand) {
  Scoreboard board;
  const auto add = [&](uint16_t label, uint16_t predicted, float score) {
    board.Add({.class_id = predicted, .alert = score > 0.3, .score = score, .suspicion = -score},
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

}  // namespace
}  // namespace neuropulse
