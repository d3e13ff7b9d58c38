#include "incidents/incident_tracker.h"

#include <gmock/gmock.h>

#include <memory>

#include "incidents/alert_correlator.h"
#include "incidents/row_correlator.h"
#include "support/observer.h"

namespace neuropulse {
namespace {

using std::chrono::seconds;

class Tracking : public testing::Test {
 protected:
  struct Told {
    Incident incident;
    IncidentStatus status;
  };

  std::unique_ptr<IncidentTracker> Make() {
    return std::make_unique<IncidentTracker>(
        "", seen_.home, [this](const IncidentState& state, IncidentStatus status) {
          told_.push_back({state.Summary(seen_.home), status});
        });
  }

  void Alerts(double from, int count, uint32_t host = 1) {
    for (int i = 0; i < count; ++i)
      correlator_.Add({seen_.Add(Probe(from + i / 100.0, host, 2, 1 + i)),
                       seen_.record,
                       seen_.streaks,
                       {.class_id = 1, .alert = true}},
                      *tracker_);
  }

  size_t ToldAt(int second) {
    tracker_->Tick(Clock::time_point(seconds(second)), seconds(300));
    return told_.size();
  }

  std::vector<Incident> Opened() {
    tracker_->Flush();
    std::vector<Incident> opened;
    for (const auto& [incident, status] : told_) {
      if (status == IncidentStatus::kOpened) opened.push_back(incident);
    }
    return opened;
  }

  Observer seen_;
  AlertCorrelator correlator_{{"unknown", "scan"}, {}};
  std::vector<Told> told_;
  std::unique_ptr<IncidentTracker> tracker_ = Make();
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
  EXPECT_EQ(told_.back().incident.flows, 702);
  EXPECT_EQ(told_.back().incident.id, told_[0].incident.id);
}

TEST_F(Tracking, ADayOfSilenceClosesAnIncidentAfterItWasToldAsOpened) {
  Alerts(0, 5);
  tracker_->Expire(At(23 * 3600));
  EXPECT_THAT(told_, testing::IsEmpty());
  tracker_->Expire(At(25 * 3600));
  EXPECT_THAT(told_, testing::ElementsAre(testing::Field(&Told::status, IncidentStatus::kOpened),
                                          testing::Field(&Told::status, IncidentStatus::kClosed)));
  Alerts(25 * 3600, 5);
  EXPECT_NE(Opened().at(1).id, told_[0].incident.id);
}

TEST_F(Tracking, PastItsLimitEveryIncidentIsStillTold) {
  for (uint32_t host = 0; host < IncidentTracker::kMostOpen + 7; ++host) Alerts(0, 5, 10 + host);
  EXPECT_EQ(Opened().size(), IncidentTracker::kMostOpen + 7);
  EXPECT_LE(tracker_->size(), IncidentTracker::kMostOpen);
  EXPECT_EQ(tracker_->size() + tracker_->closed_early(), IncidentTracker::kMostOpen + 7);
}

TEST_F(Tracking, AfterAReplayOnlyWhatWasNotHandedOverIsTold) {
  for (int hour = 0; hour < 5; ++hour) Alerts(3000 * hour, 5);
  const uint64_t id = Opened().at(0).id;
  const std::vector<IncidentTracker::Handover> handovers = tracker_->Handovers();
  told_.clear();
  tracker_ = Make();
  tracker_->Expect(handovers);
  tracker_->SetReplaying(true);
  Alerts(12'000, 5);
  Alerts(12'000, 5, 3);
  tracker_->Flush();
  tracker_->SetReplaying(false);
  EXPECT_NE(Opened().at(0).id, id);
  EXPECT_EQ(told_.size(), 1);
  Alerts(12'100, 1);
  tracker_->Flush();
  EXPECT_EQ(told_.back().incident.id, id);
  EXPECT_EQ(told_.back().status, IncidentStatus::kUpdated);
}

TEST_F(Tracking, ARunOfRowsAboutOneSubjectOpensAnIncidentAndScatteredAlertsDoNot) {
  RowCorrelator rows(*tracker_);
  rows.SetBudget(0.02);
  for (int row = 0; row < 20'000; ++row) {
    const bool is_attack = row % 50 == 7 && row / 1000 % 10 == 3;
    rows.Add({At(row / 50.0),
              std::to_string(row % 50),
              "jamming",
              {.alert = is_attack || row % 13 == 0},
              [](IncidentState&) {}});
  }
  const std::vector<Incident> opened = Opened();
  ASSERT_EQ(opened.size(), 2);
  EXPECT_THAT(opened[0].subjects, testing::ElementsAre("7"));
  EXPECT_NE(opened[0].id, opened[1].id);
  EXPECT_EQ(told_.back().status, IncidentStatus::kClosed);
}

TEST_F(Tracking, OneAmongThousandsOfSubjectsKeepsItsIncidentOpen) {
  RowCorrelator rows(*tracker_);
  for (int row = 0; row < 50'000; ++row)
    rows.Add({At(0),
              std::to_string(row % 2000),
              "storm",
              {.alert = row % 2000 == 7},
              [](IncidentState&) {}});
  EXPECT_EQ(Opened().size(), 1);
}

}  // namespace
}  // namespace neuropulse
