#include <gmock/gmock.h>

#include <cmath>

#include "snn/kernels/targets.h"
#include "snn/training/calibration.h"
#include "snn/training/profile_fit.h"
#include "support/models.h"

namespace neuropulse {
namespace {

std::vector<Evidence> BenignEvidence(size_t count, Random& random) {
  std::vector<Evidence> evidence(count);
  for (Evidence& one : evidence) {
    one.attack_log_odds = static_cast<float>(random.Normal(-8, 2));
    one.distance = static_cast<float>(one.attack_log_odds + random.Exponential(5));
  }
  return evidence;
}

AlertRule Fit(const std::vector<Evidence>& benign, double budget) {
  return FitAlertRule(benign, std::vector<float>(benign.size(), 1), budget);
}

double AlertRate(const AlertRule& rule, const std::vector<Evidence>& evidence) {
  double alerts = 0;
  for (const Evidence& one : evidence) alerts += rule.Judge(one).alert ? 1 : 0;
  return alerts / static_cast<double>(evidence.size());
}

TEST(AlertRule, NewBenignRecordsAlertAtTheBudget) {
  Random random(1);
  for (const auto& [rows, budget] : {std::pair{300, 0.01}, {1000, 0.05}}) {
    double mean = 0;
    for (int i = 0; i < 200; ++i) {
      const AlertRule rule = Fit(BenignEvidence(rows, random), budget);
      mean += AlertRate(rule, BenignEvidence(1000, random)) / 200;
    }
    EXPECT_NEAR(mean, budget, budget / 5);
  }
}

TEST(AlertRule, SurpriseIsMinusTheLogarithmOfTheTailAndRisesPastTheData) {
  Random random(1);
  std::vector<Evidence> benign(20'000);
  for (Evidence& one : benign) one.distance = static_cast<float>(random.Exponential(4));
  const Tail tail = Fit(benign, 0.01).distance;
  EXPECT_EQ(tail.Surprise(-1), 0);
  for (const float value : {2.0F, 10.0F, 20.0F}) EXPECT_NEAR(tail.Surprise(value), value / 4, 0.15);
  EXPECT_NEAR(tail.Surprise(80), 20, 3);
}

TEST(AlertRule, EqualOrFewBenignRecordsRaiseNoAlertAndAnAttackDoes) {
  for (const size_t rows : {1, 2, 5000}) {
    const AlertRule rule = Fit(std::vector<Evidence>(rows, {0, -9, 3}), 0.01);
    EXPECT_FALSE(rule.Judge({0, -9, 3}).alert);
    EXPECT_TRUE(rule.Judge({1, 2, 3}).alert);
    EXPECT_TRUE(rule.Judge({0, -9, 30}).alert);
  }
}

TEST(AlertRule, ACountIsThatManyRows) {
  const std::vector<Evidence> two = {{0, 1, 1}, {0, 5, 9}};
  std::vector<Evidence> many(97, two[0]);
  many.resize(100, two[1]);
  EXPECT_EQ(FitAlertRule(two, std::vector{97.0F, 3.0F}, 0.05), Fit(many, 0.05));
}

float Distance(const BenignProfile& profile, const std::vector<Code>& record) {
  BenignProfile::Scratch scratch(profile);
  return profile.Distance(record, scratch);
}

TEST(BenignProfile, DistanceMatchesACaseWorkedOutByHand) {
  // The bins are missing, other and tcp. Overall, tcp has the share (3 + 0.5 / 3) / 4.5.
  std::vector<BenignProfile::Histogram> prototypes(37, {0, 0, 0});
  prototypes[3] = {1, 0, 0};
  prototypes[35] = {0, 0, 3};
  const BenignProfile profile(Bins(std::vector<Feature>{{"kind", true, {"tcp"}}}), prototypes);
  const double overall = (3 + 0.5 / 3) / 4.5;
  ForEachSimdTarget([&] {
    EXPECT_NEAR(Distance(profile, {kFirstCategory}),
                -std::log(0.75 * (0.8 * (3 + overall) / 4 + 0.2 * overall)), 1e-6);
    BenignProfile::Scratch scratch(profile);
    EXPECT_EQ(profile.Nearest(std::vector{kMissingCode}, scratch), 3);
  });
}

TEST(BenignProfile, KeepsOldPatternsWhenItTakesNewOnesAndTellsAMixtureFromBoth) {
  ModelData model = RandomModel("alerts.prototypes = 3");
  model.profile = {};
  const auto pattern = [](Code level) {
    return std::vector<Code>{level, level, kFirstCategory, level};
  };
  for (const Code level : {300, 3500, 340, 1900, 3460})
    AddToProfile({4, pattern(level), {0}, {200}}, model);
  for (const Code level : {300, 1900, 3500})
    EXPECT_LT(Distance(model.profile, pattern(level)), 2.5);
  EXPECT_GT(Distance(model.profile, {300, 3500, kFirstCategory, 1900}), 5);
  EXPECT_GT(Distance(model.profile, {300, 300, kOtherCode, 300}), 9);
}

}  // namespace
}  // namespace neuropulse
