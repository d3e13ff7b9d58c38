#include "incidents/tracker.h"

#include <gmock/gmock.h>

#include "features/features.h"
#include "incidents/episodes.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

using std::chrono::seconds;

class Tracking : public testing::Test {
 protected:
  struct Told {
    uint64_t id;
    size_t flows;
    bool is_update;
  };

  Tracker Make() {
    return {std::vector<std::string>{"unknown", "scan"}, "", seconds(300),
            [this](const IncidentState& incident, bool is_update) {
              told_.push_back({incident.identity().id(), incident.Summary().flows, is_update});
            }};
  }

  void Alerts(double from, int count, uint32_t host = 1, uint16_t class_id = 1) {
    for (int i = 0; i < count; ++i)
      tracker_.Add(Probe(from + i / 100.0, host, 2, 1 + i), record_,
                   {.class_id = class_id, .alert = true});
  }
  void Calm(double time, int count) {
    for (int i = 0; i < count; ++i) tracker_.Add(Probe(time, 8, 9), record_, {});
  }
  size_t ToldAt(int second) {
    tracker_.Tick(Clock::time_point(seconds(second)));
    return told_.size();
  }

  std::vector<float> record_ = std::vector<float>(TrafficFeatures().size());
  std::vector<Told> told_;
  Tracker tracker_ = Make();
};

TEST_F(Tracking, AnIncidentIsToldAfterTheHoldAndThenAtALimitedRate) {
  Alerts(0, 5);
  EXPECT_EQ(ToldAt(0) + ToldAt(1), 0);
  EXPECT_EQ(ToldAt(2), 1);
  for (int second = 3; second < 700; ++second) {
    Alerts(second, 1);
    EXPECT_EQ(ToldAt(second), 1 + (second >= 303) + (second >= 604)) << second;
  }
  EXPECT_EQ(ToldAt(2000), 4);
  EXPECT_EQ(ToldAt(9000), 4);
  EXPECT_EQ(told_.back().flows, 702);
  EXPECT_THAT(told_, testing::Each(testing::Field(&Told::id, told_[0].id)));
}

TEST_F(Tracking, AnEchoIsNotToldUntilItStandsAlone) {
  Alerts(0, 5, 1, 0);
  Alerts(0, 100);
  tracker_.Flush();
  EXPECT_EQ(told_.size(), 1);
  Alerts(900, 200, 1, 0);
  tracker_.Flush();
  EXPECT_EQ(told_.size(), 2);
}

TEST_F(Tracking, SilenceClosesAnIncidentAndAnotherClockDoesNot) {
  Alerts(0, 5);
  for (int burst = 0; burst < 5; ++burst) {
    Calm(1e8, 20'000);
    Calm(100, 20);
  }
  EXPECT_EQ(tracker_.size(), 1);
  Calm(8000, 52'000);
  EXPECT_EQ(tracker_.size(), 0);
  Alerts(8000, 5);
  tracker_.Flush();
  ASSERT_EQ(told_.size(), 2);
  EXPECT_NE(told_[0].id, told_[1].id);
}

TEST_F(Tracking, PastItsLimitEveryIncidentIsStillTold) {
  for (uint32_t host = 0; host < Tracker::kMostOpen + 7; ++host) Alerts(0, 5, 10 + host);
  tracker_.Flush();
  EXPECT_EQ(told_.size(), Tracker::kMostOpen + 7);
  EXPECT_EQ(tracker_.closed_early(), 7);
}

TEST_F(Tracking, AfterAReplayOnlyWhatWasNotHandedOverIsTold) {
  for (int hour = 0; hour < 5; ++hour) Alerts(3000 * hour, 5);
  tracker_.Flush();
  const std::vector<Tracker::Handover> handovers = tracker_.Handovers();
  const uint64_t id = told_.at(0).id;
  told_.clear();

  tracker_ = Make();
  tracker_.StartReplay(handovers);
  Alerts(12'000, 5);
  Alerts(12'000, 5, 3);
  tracker_.Flush();
  tracker_.EndReplay();
  tracker_.Flush();
  ASSERT_EQ(told_.size(), 1);
  EXPECT_NE(told_[0].id, id);
  Alerts(12'100, 1);
  tracker_.Flush();
  EXPECT_EQ(told_.back().id, id);
  EXPECT_TRUE(told_.back().is_update);
}

TEST(Episodes, ARunAboutOneSubjectOpensOneAndScatteredAlertsDoNot) {
  std::vector<Episode> told;
  Episodes episodes("", seconds(300),
                    [&](const Episode& episode, bool) { told.push_back(episode); });
  episodes.SetBudget(0.02);
  for (int row = 0; row < 20'000; ++row) {
    const bool is_attack = row % 50 == 7 && row / 1000 % 10 == 3;
    episodes.Add({At(row / 50.0),
                  std::to_string(row % 50),
                  "jamming",
                  {.alert = is_attack || row % 13 == 0},
                  [](Episode&) {}});
  }
  episodes.Flush();
  ASSERT_EQ(told.size(), 2);
  EXPECT_THAT(told[0].subjects, testing::ElementsAre("7"));
  EXPECT_NE(told[0].id, told[1].id);
}

TEST(Episodes, OneAmongThousandsOfSubjectsKeepsItsEpisodeOpen) {
  size_t told = 0;
  Episodes episodes("", seconds(300), [&](const Episode&, bool) { ++told; });
  for (int row = 0; row < 50'000; ++row)
    episodes.Add(
        {At(0), std::to_string(row % 2000), "storm", {.alert = row % 2000 == 7}, [](Episode&) {}});
  episodes.Flush();
  EXPECT_EQ(told, 1);
}

}  // namespace
}  // namespace neuropulse
