#include "net/flow_update.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "decode/meter.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

TEST(FlowUpdate, ALoggedFlowGetsTheLooksThatItsEvenPacketsWouldHave) {
  for (const double gap : {0.001, 0.1, 5.0}) {
    std::vector<FlowUpdate> metered;
    Meter meter([&](FlowUpdate&& update) { metered.push_back(std::move(update)); });
    for (int i = 0; i < 3000; ++i) {
      meter.Add({.time = At(i * gap),
                 .source = Host(1),
                 .destination = Host(2),
                 .source_port = 40'000,
                 .destination_port = 53,
                 .protocol = kUdp,
                 .ip_bytes = 100});
    }
    meter.Flush();
    std::vector<FlowUpdate> spread;
    Spread({.flow = metered.back().flow},
           [&](FlowUpdate&& update) { spread.push_back(std::move(update)); });
    ASSERT_GE(metered.size(), 5);
    ASSERT_NEAR(spread.size(), metered.size(), 1);
    for (size_t i = 0; i < 4; ++i)
      EXPECT_NEAR(spread[i].flow.originator.packets, metered[i].flow.originator.packets, 2);
  }
}

TEST(FlowUpdate, AnyFlowHasFewLooksWhichFollowOneAnotherAndEndWithTheWhole) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    FlowUpdate whole = Probe(0, 1, 2);
    whole.flow.duration = Microseconds(std::llround(random.LogUniform(1, 1e15)));
    whole.flow.originator.packets = std::llround(random.LogUniform(1, 1e15));
    whole.flow.responder.packets = std::llround(random.LogUniform(0.1, 1e9));
    std::vector<FlowUpdate> updates;
    Spread(FlowUpdate(whole), [&](FlowUpdate&& update) { updates.push_back(std::move(update)); });
    RC_ASSERT(updates.size() <= 300U);
    RC_ASSERT(updates.front().is_first());
    RC_ASSERT(updates.back().flow == whole.flow);
    for (size_t i = 1; i < updates.size(); ++i) {
      RC_ASSERT(!updates[i - 1].is_last);
      RC_ASSERT(updates[i].earlier.packets > updates[i - 1].earlier.packets);
    }
  });
}

}  // namespace
}  // namespace neuropulse
