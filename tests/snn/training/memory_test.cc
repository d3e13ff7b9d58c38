#include "snn/training/memory.h"

#include <gmock/gmock.h>

#include "snn/inference/observe.h"
#include "support/models.h"
#include "support/property.h"

namespace neuropulse {
namespace {

// The first two numbers are spread around `centre`, and the others are fixed.
Examples Cloud(uint16_t label, size_t rows, int centre, int spread, Random& random) {
  Examples cloud{4};
  for (size_t row = 0; row < rows; ++row) {
    const auto code = [&] { return static_cast<Code>(centre - spread / 2 + random.Below(spread)); };
    cloud.Append({4, {code(), code(), kFirstCategory, kFirstInside}, {label}, {1}});
  }
  return cloud;
}

TEST(Memory, StaysInItsRoomAndStandsForEveryRow) {
  CheckProperty([](uint8_t seed) {
    Random random(seed);
    ModelData model = RandomModel("spiking.layers = [4]\nlearning.memory_bytes = 500");
    model.memory.replay.Clear();
    std::vector<double> given(3);
    for (int lesson = 0; lesson < 3; ++lesson) {
      const Examples rows = RandomExamples(model, 1 + random.Below(60), random);
      for (const uint16_t label : rows.labels) ++given[label];
      AddToReplay(rows, random, model);
    }
    RC_ASSERT(model.memory.replay.size() <= model.Room().replay);
    for (uint16_t id = 0; id < 3; ++id)
      RC_ASSERT(model.memory.replay.OfClass(id).TotalCount() == given[id]);
  });
}

TEST(Memory, SharesItsRoomAmongClassesOfAnySize) {
  Random random(1);
  ModelData model = RandomModel("");
  Examples rows = Cloud(0, 5000, 500, 400, random);
  rows.Append(Cloud(1, 2000, 500, 400, random));
  rows.Append(Cloud(2, 100, 500, 400, random));
  AddToReplay(rows, random, model);
  for (uint16_t id = 0; id < 3; ++id) {
    EXPECT_NEAR(model.memory.replay.OfClass(id).size(), model.Room().replay / 3.0, 1);
  }
}

TEST(Memory, KeepsARareVariantOfALargeClassThroughManyLessons) {
  Random random(1);
  ModelData model = RandomModel("");
  model.memory.replay.Clear();
  AddToReplay(Cloud(1, 3, 1000, 10, random), random, model);
  for (int lesson = 0; lesson < 10; ++lesson)
    AddToReplay(Cloud(1, 2000, 300, 400, random), random, model);
  const Examples& kept = model.memory.replay;
  double rare = 0;
  for (size_t row = 0; row < kept.size(); ++row) rare += kept[row][0] > 900 ? kept.counts[row] : 0;
  EXPECT_EQ(rare, 3);
}

TEST(Memory, ASmallSampleKeepsTheThresholdOfAllHeldOutRows) {
  Random random(1);
  ThreadPool pool(2);
  ModelData model = RandomModel("alerts.false_alarms = 0.002");
  const Examples benign = RandomExamples(model, 15'000, random).OfClass(kBenign);
  model.memory.held_out.Clear();
  AddToHeldOut(benign, random, pool, model);
  ASSERT_LE(model.memory.held_out.size(), 100);
  AddToHeldOut({benign.features}, random, pool, model);
  const auto alerts = std::ranges::count_if(Observe(model, benign, pool), [&](const Evidence& e) {
    return model.alert_rule.Judge(e).alert;
  });
  EXPECT_NEAR(alerts, 10, 5);
}

TEST(Memory, ANewLabelRemovesTheRecordsThatItContradicts) {
  Memory memory{{1, {7, 8, 9}, {0, 1, 1}, {1, 1, 1}}, {1, {8}, {2}, {1}}};
  ForgetContradicted({1, {7}, {1}, {1}}, memory);
  EXPECT_EQ(memory.replay.size(), 3);  // The last benign record stays.
  ForgetContradicted({1, {7, 8}, {0, 0}, {1, 1}}, memory);
  EXPECT_THAT(memory.replay.codes, testing::ElementsAre(7, 9));
  EXPECT_EQ(memory.held_out.size(), 0);
}

}  // namespace
}  // namespace neuropulse
