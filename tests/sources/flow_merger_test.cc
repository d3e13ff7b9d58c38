#include "sources/flow_merger.h"

#include <gmock/gmock.h>

#include "sources/read_history.h"
#include "support/property.h"
#include "support/updates.h"

namespace neuropulse {
namespace {

using Times = std::vector<double>;

// Reads each input only when the merger asks for it.
std::vector<Microseconds> Merged(const std::vector<Times>& inputs) {
  std::vector<Microseconds> times;
  FlowMerger merger([&](FlowUpdate&& update) { times.push_back(update.time()); }, inputs.size());
  std::vector<size_t> read(inputs.size());
  for (size_t input = 0; input < inputs.size(); ++input)
    merger.SetIdle(input, inputs[input].empty());
  while (const std::optional<size_t> wanted = merger.Release()) {
    merger.Add(*wanted, Probe(inputs[*wanted][read[*wanted]++], 1, 2));
    merger.SetIdle(*wanted, read[*wanted] == inputs[*wanted].size());
  }
  return times;
}

TEST(FlowMerger, AnyPartsAndCopiesOfALogGiveThatLog) {
  CheckProperty([](uint64_t seed) {
    Random random(seed);
    std::vector<Times> inputs(2 + random.Below(4));
    std::vector<Microseconds> whole;
    for (int i = 0; i < 200; ++i) {
      whole.push_back(At(i));
      const size_t owner = random.Below(inputs.size());
      for (size_t input = 0; input < inputs.size(); ++input) {
        if (input == owner || random.Chance(0.2)) inputs[input].push_back(i);
      }
    }
    RC_ASSERT(Merged(inputs) == whole);
  });
}

TEST(FlowMerger, EqualRowsOfOneLogAreKept) {
  EXPECT_EQ(Merged({{1, 1, 1, 2}, {1, 1, 1, 2}}).size(), 4);
}

TEST(FlowMerger, ALongLogThatStepsBackInTimeCountsOnce) {
  Times log(400'000);
  for (size_t i = 0; i < log.size(); ++i)
    log[i] = static_cast<double>(i < 1000 ? i + log.size() : i);
  EXPECT_EQ(Merged({log, log}).size(), log.size());
}

TEST(FlowMerger, AWrongDateDoesNotHoldUpItsLog) {
  std::vector<Times> inputs = {{1e8}, {}};
  for (int i = 0; i < 200; ++i) inputs[i % 2].push_back(i);
  std::vector<Microseconds> times = Merged(inputs);
  std::erase(times, At(1e8));
  EXPECT_TRUE(std::is_sorted(times.begin() + FlowMerger::kLookahead, times.end()));
}

TEST(FlowMerger, AnEventGoesBeforeItsFlowAndItsCopyIsNoDuplicateFlow) {
  std::vector<Origin> origins;
  FlowMerger merger([&](FlowUpdate&& update) { origins.push_back(update.origin); }, 3);
  merger.Add(0, Exchange(0, 1, 2));
  for (const size_t input : {1, 2})
    merger.Add(input, {.flow = Probe(3, 1, 2).flow, .origin = Origin::kEvent});
  merger.Flush();
  EXPECT_THAT(origins, testing::ElementsAre(Origin::kEvent, Origin::kMeter));
  EXPECT_EQ(merger.duplicates(), 0);
}

// Returns the flows that pass, and adds the file to the history.
size_t NewFlows(ReadHistory& history, int flows, int differs_from = INT32_MAX) {
  size_t passed = 0;
  const auto count = [&](FlowUpdate&& /*update*/) { ++passed; };
  LogFilter filter(history);
  for (int i = 0; i < flows; ++i) filter.Pass(Probe(i, 1, i < differs_from ? 2 : 3), count);
  filter.Release(count);
  filter.MarkEnd();
  history.OnSaved();
  return passed;
}

TEST(ReadHistory, OnlyTheNewPartOfAFileCountsAndNoneOfItIsLost) {
  ReadHistory history;
  EXPECT_EQ(NewFlows(history, 3000), 3000);
  EXPECT_EQ(NewFlows(history, 3000), 0);
  EXPECT_EQ(NewFlows(history, 3007), 7);
  EXPECT_EQ(NewFlows(history, 9000), 5993);
  EXPECT_EQ(NewFlows(history, 500, 0), 500);
  EXPECT_THAT(NewFlows(history, 9000, 2000), testing::AllOf(testing::Ge(7000), testing::Le(8024)));
}

}  // namespace
}  // namespace neuropulse
