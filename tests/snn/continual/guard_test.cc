#include "snn/continual/guard.h"

#include <gmock/gmock.h>

#include "support/models.h"

namespace neuropulse {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Schema FourClasses() { return {.classes = {"normal", "scan", "flood", "worm"}}; }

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
  return Objections(comparison, comparison, RandomModel(""), FourClasses());
}

// Only 'scan' has rows. `named` of them get its name, the rest that of 'worm', and `alerts` alert.
Comparison Scans(double rows, Change named, Change alerts = {}) {
  const auto results = [&](double own, double alerting) {
    const std::vector<double> verdicts = {0, own, 0, rows - own};
    return std::vector<ClassResult>{{}, {rows, alerting, verdicts, verdicts}, {}, {}};
  };
  return {results(named.before, alerts.before), results(named.after, alerts.after)};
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
  Comparison remembered = Scans(90, {90, 90});
  remembered.after[1].probabilities = {30, 60, 0, 0};
  const ModelData old = RandomModel("");
  EXPECT_EQ(Objections(Scans(9, {9, 9}), remembered, old, FourClasses()).size(), 1);
  EXPECT_THAT(Objections(Scans(10, {10, 10}), remembered, old, FourClasses()), IsEmpty());
}

TEST(Guard, NoClassIsTooSmallToBeProtected) {
  EXPECT_THAT(AfterMoving(1, 0, 0.2, 5), IsEmpty());
  EXPECT_EQ(AfterMoving(1, 0, 0.4, 5).size(), 1);
  EXPECT_EQ(AfterMoving(1, 0, 1, 1).size(), 1);
  const ModelData old = RandomModel("");
  EXPECT_THAT(Objections(Scans(29, {23, 7}), Scans(290, {230, 70}), old, FourClasses()),
              ElementsAre(HasSubstr("'scan' now look more like 'worm' (recall from 79% to 24%")));
  EXPECT_EQ(Objections(Scans(29, {7, 1}), Scans(290, {70, 10}), old, FourClasses()).size(), 1);
}

TEST(Guard, SmallLossesAddUpOverLessons) {
  const Comparison step = Scans(100, {70, 55});
  ModelData old = RandomModel("");
  EXPECT_THAT(Objections(step, step, old, FourClasses()), IsEmpty());
  old.best_recalls = {0, 0.9, 0};
  EXPECT_THAT(Objections(step, step, old, FourClasses()), ElementsAre(HasSubstr("once 90%")));
  const Comparison none = Scans(100, {55, 55});
  EXPECT_THAT(Objections(none, none, old, FourClasses()), IsEmpty());
}

TEST(Guard, UnderAFixedThresholdEachClassKeepsItsAlerts) {
  const Comparison silenced = Scans(20, {20, 20}, {18, 9});
  ModelData old = RandomModel("");
  EXPECT_THAT(Objections(silenced, silenced, old, FourClasses()), IsEmpty());
  old.alert_policy = AlertPolicy::kCertainty;
  EXPECT_THAT(Objections(silenced, silenced, old, FourClasses()),
              ElementsAre(HasSubstr("alerts from 90% to 45%")));
}

TEST(Guard, AThresholdHidesALargeClassByASmallLossAndAnyClassByALargeOne) {
  const auto hidden = [](const Comparison& held_out, const Comparison& remembered) {
    return HiddenClasses(held_out, remembered, FourClasses());
  };
  const Comparison large = Scans(2000, {}, {2000, 1800});
  EXPECT_THAT(hidden(large, large), ElementsAre("scan"));
  EXPECT_THAT(hidden(Scans(0, {}), Scans(4, {}, {4, 3})), IsEmpty());
  EXPECT_THAT(hidden(Scans(0, {}), Scans(4, {}, {4, 2})), ElementsAre("scan"));
}

}  // namespace
}  // namespace neuropulse
