#include "decode/protocols/reassembly.h"

#include <gtest/gtest.h>

#include <deque>
#include <optional>
#include <vector>

#include "base/random.h"

namespace neuropulse {
namespace {

TEST(ReassemblyTest, KeepsTheFirstValueOfEachByteUpToTheFirstGap) {
  Random random(1);
  ReassemblyPool pool;
  Reassembly pieces(pool);
  std::deque<std::optional<uint8_t>> model(200);
  for (int step = 0; step < 5000; ++step) {
    const std::vector<uint8_t> piece(random.Below(20), step);
    const size_t offset = random.Below(100);
    pieces.Add(offset, piece);
    for (size_t i = offset; i < offset + piece.size(); ++i) model[i] = model[i].value_or(step);
    const size_t dropped = random.Chance(0.2) ? random.Below(60) : 0;
    pieces.Drop(dropped);
    for (size_t i = 0; i < dropped; ++i) {
      model.pop_front();
      model.emplace_back();
    }
    std::vector<uint8_t> expected;
    for (size_t i = 0; model[i]; ++i) expected.push_back(model[i].value_or(0));
    ASSERT_EQ(std::vector(pieces.Whole().begin(), pieces.Whole().end()), expected);
  }
}

TEST(ReassemblyTest, AFloodOfUnfinishedMessagesTakesTheRoomOfItsOldest) {
  ReassemblyPool pool;
  const std::vector<uint8_t> piece(2 * Reassembly::kMostBytes);
  {
    std::deque<Reassembly> flows;
    for (int flow = 0; flow < 2000; ++flow) flows.emplace_back(pool).Add(0, piece);
    EXPECT_LE(pool.bytes(), ReassemblyPool::kMostBytes);
    EXPECT_TRUE(flows.front().empty());
    EXPECT_EQ(flows.back().Whole().size(), Reassembly::kMostBytes);
  }
  EXPECT_EQ(pool.bytes(), 0);
}

}  // namespace
}  // namespace neuropulse
