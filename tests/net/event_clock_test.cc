#include "net/event_clock.h"

#include <gmock/gmock.h>

#include "support/updates.h"

namespace neuropulse {
namespace {

void Observe(EventClock& clock, double time, int flows) {
  for (int i = 0; i < flows; ++i) clock.Observe(Probe(time, 1, 2));
}

TEST(EventClock, AFewWrongDatesDoNotMoveItAndManyDo) {
  EventClock clock(At(0));
  for (const double wrong : {1e8, -1e8}) {
    Observe(clock, wrong, 3);
    EXPECT_EQ(clock.now(), At(0));
    Observe(clock, 0, 1);
  }
  for (const double time : {1e8, -1e8}) {
    Observe(clock, time, 16);
    EXPECT_EQ(clock.now(), At(time));
  }
}

TEST(EventClock, LongFlowsThatAreLoggedLateDoNotSetItBack) {
  EventClock clock(At(9000));
  FlowUpdate late = Probe(0, 1, 2);
  late.flow.duration = std::chrono::seconds(8900);
  for (int i = 0; i < 100; ++i) clock.Observe(late);
  EXPECT_EQ(clock.now(), At(9000));
}

TEST(EventClock, ASourceWhoseClockIsBehindHoldsTheWatermark) {
  EventClock clock(At(0));
  for (int round = 0; round < 3; ++round) {
    Observe(clock, 100, 20);
    Observe(clock, 1e8, 20);
    clock.MoveWatermark();
    EXPECT_LE(clock.watermark(), At(100));
  }
  clock.MoveWatermark();
  EXPECT_EQ(clock.watermark(), At(1e8));
}

}  // namespace
}  // namespace neuropulse
