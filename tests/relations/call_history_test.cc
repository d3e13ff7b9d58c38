#include "relations/call_history.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "base/random.h"
#include "relations/relation_features.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

CallHistory HistoryOf(const std::vector<double>& seconds) {
  CallHistory history;
  for (const double time : seconds) history.Add({At(time), 100, 200});
  return history;
}

// Each gap is off by up to the share `jitter`.
std::vector<double> Timer(size_t calls, double interval, double jitter = 0) {
  Random random(1);
  std::vector<double> times = {0};
  while (times.size() < calls)
    times.push_back(times.back() + interval * random.Uniform(1 - jitter, 1 + jitter));
  return times;
}

TEST(CallHistory, KeepsTheLatestCallsInAnyOrder) {
  CheckProperty([] {
    auto times =
        *rc::gen::nonEmpty(rc::gen::unique<std::vector<int>>(rc::gen::inRange(0, 200'000)));
    CallHistory history;
    std::set<int64_t> hours;
    for (const int time : times) {
      history.Add({At(time), static_cast<float>(time)});
      hours.insert(At(time) / std::chrono::hours(1));
    }
    std::ranges::sort(times, std::greater());
    times.resize(std::min(times.size(), CallHistory::kKept));
    RC_ASSERT(history.latest() == At(times.front()));
    RC_ASSERT(history.ActiveHours() == hours.size());
    for (size_t back = 0; back < times.size(); ++back) {
      RC_ASSERT(history.Sent(back) == static_cast<float>(times[back]));
      if (back > 0)
        RC_ASSERT(std::abs(double{history.Gap(back - 1)} - (times[back - 1] - times[back])) < 0.1);
    }
    RC_ASSERT(std::isnan(history.Gap(times.size() - 1)));
  });
}

TEST(CallHistory, CallsThatComeAtOnceAreOne) {
  const CallHistory history = HistoryOf({0, 60, 60.1, 60.2});
  EXPECT_EQ(history.Sent(0), 300);
  EXPECT_EQ(history.Sent(1), 100);
  EXPECT_NEAR(history.Gap(0), 60, 0.01);
}

TEST(CallHistory, FindsATimerThroughItsJitter) {
  const Rhythm exact = HistoryOf(Timer(50, 60)).FindRhythm();
  EXPECT_EQ(exact.interval, 60);
  EXPECT_EQ(exact.jitter, 0);
  const Rhythm loose = HistoryOf(Timer(50, 3600, 0.3)).FindRhythm();
  EXPECT_NEAR(loose.interval, 3600, 450);
  EXPECT_NEAR(loose.jitter, 15, 7);
  EXPECT_TRUE(IsSteady(loose));
  EXPECT_LT(loose.strength, exact.strength);
}

TEST(CallHistory, PausesDoNotHideATimer) {
  std::vector<double> times = Timer(24, 60);
  for (size_t i = 0; i < times.size(); ++i) times[i] += 40'000 * std::floor(i / 7.0);
  const Rhythm rhythm = HistoryOf(times).FindRhythm();
  EXPECT_EQ(rhythm.interval, 60);
  EXPECT_EQ(rhythm.jitter, 0);
}

TEST(CallHistory, FindsTheTimerOfBurstsThatAreLongerThanItKeeps) {
  for (const int calls_in_burst : {3, 40}) {
    Random random(1);
    std::vector<double> times;
    for (double time : Timer(12, 600)) {
      for (int call = 0; call < calls_in_burst; ++call, time += std::exp(random.Uniform(-1, 2)))
        times.push_back(time);
    }
    const Rhythm rhythm = HistoryOf(times).FindRhythm();
    EXPECT_TRUE(rhythm.has_bursts) << calls_in_burst;
    EXPECT_NEAR(rhythm.interval, 600, 0.1) << calls_in_burst;
  }
}

TEST(CallHistory, CallsAtRandomAreFarFromATimer) {
  Random random(1);
  std::vector<float> strengths;
  for (int trial = 0; trial < 101; ++trial) {
    std::vector<double> times = {0};
    while (times.size() < 24) times.push_back(times.back() - 60 * std::log(1 - random.Uniform()));
    strengths.push_back(HistoryOf(times).FindRhythm().strength);
  }
  std::ranges::sort(strengths);
  EXPECT_LT(strengths[95], HistoryOf(Timer(24, 60, 0.2)).FindRhythm().strength);
}

TEST(CallHistory, AFewTasksLeaveTheUsualSize) {
  CallHistory history;
  for (int i = 0; i < 24; ++i) history.Add({At(60 * i), i % 4 == 0 ? 1e6F : 310});
  EXPECT_EQ(history.Sent().median, 310);
  EXPECT_EQ(history.Sent().spread, 0);
  EXPECT_TRUE(std::isnan(history.Received().median));
}

TEST(CallHistory, CountsTheActiveHoursOfOneWeek) {
  const CallHistory history = HistoryOf(Timer(400, 3600));
  EXPECT_EQ(history.ActiveHours(), 168);
  EXPECT_EQ(history.active_slots(), 400);
}

}  // namespace
}  // namespace neuropulse
