#include "pipeline/reorder_buffer.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

TEST(ReorderBuffer, UpdatesThatAreLessThanHalfItsRoomLateComeInOrder) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    std::vector<Microseconds> times;
    ReorderBuffer buffer([&](FlowUpdate&& update) { times.push_back(update.time()); }, 64);
    for (int i = 0; i < 500; ++i) buffer.Add(Probe(i - random.Uniform(0, 30), 1, 2));
    buffer.Flush();
    RC_ASSERT(times.size() == 500U);
    RC_ASSERT(std::ranges::is_sorted(times));
  });
}

TEST(ReorderBuffer, AnUpdateFromTheFutureDoesNotWaitForEver) {
  Microseconds latest{};
  ReorderBuffer buffer([&](FlowUpdate&& update) { latest = std::max(latest, update.time()); }, 64);
  buffer.Add(Probe(1e6, 1, 2));
  for (int i = 0; i < 200; ++i) buffer.Add(Probe(i, 1, 2));
  EXPECT_EQ(latest, At(1e6));
}

}  // namespace
}  // namespace neuropulse
