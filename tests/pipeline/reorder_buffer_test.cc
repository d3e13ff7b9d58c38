#include "pipeline/reorder_buffer.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

TEST(ReorderBuffer, LooksThatAreLessThanHalfItsRoomLateComeInOrder) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    std::vector<Microseconds> times;
    ReorderBuffer sorter([&](FlowUpdate&& update) { times.push_back(update.time()); }, 64);
    for (int i = 0; i < 500; ++i) sorter.Add(Probe(i - random.Uniform(0, 30), 1, 2));
    sorter.Flush();
    RC_ASSERT(times.size() == 500U);
    RC_ASSERT(std::ranges::is_sorted(times));
  });
}

TEST(ReorderBuffer, ALookFromTheFutureDoesNotWaitForEver) {
  Microseconds latest{};
  ReorderBuffer sorter([&](FlowUpdate&& update) { latest = std::max(latest, update.time()); }, 64);
  sorter.Add(Probe(1e6, 1, 2));
  for (int i = 0; i < 200; ++i) sorter.Add(Probe(i, 1, 2));
  EXPECT_EQ(latest, At(1e6));
}

}  // namespace
}  // namespace neuropulse
