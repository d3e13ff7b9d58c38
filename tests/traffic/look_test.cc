#include "traffic/look.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "support/looks.h"
#include "support/property.h"
#include "traffic/meter.h"

namespace neuropulse {
namespace {

TEST(Look, ALoggedFlowGetsTheLooksThatItsEvenPacketsWouldHave) {
  for (const double gap : {0.001, 0.1, 5.0}) {
    std::vector<Look> metered;
    Meter meter([&](Look&& look) { metered.push_back(std::move(look)); });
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
    std::vector<Look> spread;
    Spread({.flow = metered.back().flow}, [&](Look&& look) { spread.push_back(std::move(look)); });
    ASSERT_GE(metered.size(), 5);
    ASSERT_NEAR(spread.size(), metered.size(), 1);
    for (size_t i = 0; i < 4; ++i)
      EXPECT_NEAR(spread[i].flow.originator.packets, metered[i].flow.originator.packets, 2);
  }
}

TEST(Look, AnyFlowHasFewLooksWhichFollowOneAnotherAndEndWithTheWhole) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    Look whole = Probe(0, 1, 2);
    whole.flow.duration = Microseconds(std::llround(random.LogUniform(1, 1e15)));
    whole.flow.originator.packets = std::llround(random.LogUniform(1, 1e15));
    whole.flow.responder.packets = std::llround(random.LogUniform(0.1, 1e9));
    std::vector<Look> looks;
    Spread(Look(whole), [&](Look&& look) { looks.push_back(std::move(look)); });
    RC_ASSERT(looks.size() <= 300U);
    RC_ASSERT(looks.front().is_first());
    RC_ASSERT(looks.back().flow == whole.flow);
    for (size_t i = 1; i < looks.size(); ++i) {
      RC_ASSERT(!looks[i - 1].is_last);
      RC_ASSERT(looks[i].earlier.packets > looks[i - 1].earlier.packets);
    }
  });
}

}  // namespace
}  // namespace neuropulse
