#include "snn/continual/guard.h"

#include <gmock/gmock.h>

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Class `from` gives a `share` of its rows to class `to`. The last class is new.
std::vector<std::string> AfterMoving(size_t from, size_t to, double share, double rows,
                                     double lost_alerts = 0) {
  Comparison comparison;
  for (size_t id = 0; id < 4; ++id) {
    std::vector<double> own(4);
    own[id] = id < 3 ? rows : 0;
    comparison.before.push_back({.rows = own[id], .verdicts = own, .probabilities = own});
  }
  comparison.after = comparison.before;
  ClassResult& moved = comparison.after[from];
  moved.probabilities[from] -= share * rows;
  moved.probabilities[to] += share * rows;
  moved.verdicts = moved.probabilities;
  comparison.before[from].alerts = lost_alerts * rows;
  return Objections(comparison, {.before = std::vector<ClassResult>(4)},
                    {.classes = {"normal", "scan", "flood", "worm"}}, 3);
}

TEST(Guard, ObjectsToMoreFalseAlarmsAndNamesBothClasses) {
  EXPECT_THAT(AfterMoving(0, 3, 0.02, 5000), IsEmpty());
  EXPECT_THAT(
      AfterMoving(0, 3, 0.05, 5000),
      ElementsAre(HasSubstr("'normal' now look more like 'worm' (recall from 100% to 95%")));
}

TEST(Guard, MindsALossToBenignMostAndALossToANewAttackLeast) {
  EXPECT_EQ(AfterMoving(1, 0, 0.1, 5000).size(), 1);
  EXPECT_THAT(AfterMoving(1, 2, 0.1, 5000), IsEmpty());
  EXPECT_EQ(AfterMoving(1, 2, 0.25, 5000).size(), 1);
  EXPECT_THAT(AfterMoving(1, 3, 0.25, 5000), IsEmpty());
  EXPECT_EQ(AfterMoving(1, 3, 0.45, 5000).size(), 1);
}

TEST(Guard, ObjectsWhenAttacksKeepTheirClassesAndLoseManyAlerts) {
  EXPECT_THAT(AfterMoving(1, 0, 0, 5000, 0.3), IsEmpty());
  EXPECT_THAT(AfterMoving(1, 0, 0, 5000, 0.6), ElementsAre(HasSubstr("falls from 30% to 0%")));
  EXPECT_THAT(AfterMoving(1, 0, 0, 25, 1), IsEmpty());
}

TEST(Guard, AClassWithFewRowsHeldOutIsJudgedOnAllOfItsRows) {
  const Memory memory{{1, {5, 6, 7}, {0, 1, 1}, {1, 1, 1}}, {1, {8, 9}, {0, 1}, {10, 9}}};
  EXPECT_THAT(StandIns(memory, 2).codes, ElementsAre(6, 7, 9));

  const ClassResult kept{.rows = 12, .verdicts = {0, 12}, .probabilities = {0, 12}};
  const ClassResult lost{.rows = 12, .verdicts = {9, 3}, .probabilities = {9, 3}};
  const Comparison unharmed{{{}, kept}, {{}, kept}};
  EXPECT_EQ(
      Objections(unharmed, {{{}, kept}, {{}, lost}}, {.classes = {"normal", "scan"}}, 2).size(), 1);
}

TEST(Guard, FewRowsNeedALargerLoss) {
  EXPECT_THAT(AfterMoving(1, 0, 0.4, 5), IsEmpty());
  EXPECT_EQ(AfterMoving(1, 0, 1, 2).size(), 1);
  EXPECT_THAT(AfterMoving(1, 0, 1, 1), IsEmpty());
}

}  // namespace
}  // namespace neuropulse
