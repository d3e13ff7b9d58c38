#include "decode/meter.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "sources/logs/log_time.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

using std::chrono::seconds;

TEST(Meter, EveryPacketIsInExactlyOneFlowAtAnyCapacity) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    uint64_t packets = 0;
    uint64_t bytes = 0;
    Meter meter(
        [&](FlowUpdate&& update) {
          if (!update.is_last) return;
          const Flow& flow = update.flow;
          packets += flow.originator.packets + flow.responder.packets;
          bytes += flow.originator.ip_bytes + flow.responder.ip_bytes;
          RC_ASSERT(flow.duration.count() >= 0);
        },
        1 + random.Below(30));
    for (int i = 0; i < 300; ++i) {
      const uint8_t protocol = std::array{kTcp, kTcp, kUdp, kIcmp}[random.Below(4)];
      meter.Add({.time = seconds(i + random.Below(random.Chance(0.01) ? 1000 : 3)),
                 .source = Host(random.Below(2)),
                 .destination = Host(random.Below(2)),
                 .source_port = static_cast<uint16_t>(8 * random.Below(2)),
                 .destination_port = static_cast<uint16_t>(8 * random.Below(2)),
                 .protocol = protocol,
                 .ip_bytes = 50,
                 .flags = static_cast<uint8_t>(protocol == kTcp ? random.Below(32) : 0),
                 .sequence = static_cast<uint32_t>(random.Below(3)),
                 .digest = static_cast<uint32_t>(i)});
    }
    meter.Flush();
    RC_ASSERT(packets == 300U && bytes == 15'000U);
  });
}

TEST(Meter, AFloodEndsItsOwnFlowsEarlyAndSparesAnOpenConnection) {
  std::vector<Flow> flows;
  Meter meter([&](FlowUpdate&& update) { flows.push_back(update.flow); }, 100);
  Packet data{.source = Host(1), .destination = Host(2), .protocol = kTcp, .flags = kAck};
  meter.Add(data);
  for (uint32_t i = 0; i < 1000; ++i)
    meter.Add({.source = Host(3 + i), .protocol = kTcp, .flags = kSyn});
  ++data.sequence;
  meter.Add(data);
  EXPECT_EQ(meter.ended_early(), 901);
  meter.Flush();
  EXPECT_EQ(flows.size(), 1001);
  EXPECT_EQ(std::ranges::count(flows, 2, [](const Flow& flow) { return flow.originator.packets; }),
            1);
}

TEST(FlowKey, EachTableHashesInItsOwnWay) {
  const FlowKey key(kTcp, Host(1), 2, Host(3), 4);
  EXPECT_EQ(key, FlowKey(kTcp, Host(3), 4, Host(1), 2));
  EXPECT_NE(FlowKey::Hash()(key), FlowKey::Hash()(key));
}

TEST(LogTime, ReadsEachToolsDatesAndNoOthers) {
  for (const char* text :
       {"2024-02-29T00:30:00Z", "2024/02/29 00:30:00.0000001", "29/2/2024 0:30",
        "29/02/2024 12:30:00 AM", "2024-02-28T19:00:00-05:30", "2024-02-29T02:30:00.000+0200"}) {
    EXPECT_EQ(ParseDateTime(text), seconds(1'709'166'600)) << text;
  }
  EXPECT_EQ(ParseDateTime("1970-01-01 00:00:01.25"), Microseconds(1'250'000));
  for (const char* text : {"", "2023-02-29 00:00", "02/29/2024 00:00", "1/2/24 0:00", "2024-02-29",
                           "2024-02-29 24:00", "2024-02-29 00:00 CET"}) {
    EXPECT_EQ(ParseDateTime(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace neuropulse
