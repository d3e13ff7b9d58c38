#include "snn/training/exit_fit.h"

#include <gmock/gmock.h>

#include "snn/inference/engine.h"
#include "snn/model/model_file.h"
#include "support/models.h"

namespace neuropulse {
namespace {

ModelData WithExits(size_t remembered, const std::string& disagreement,
                    const std::string& more = "") {
  ModelData model = RandomModel(
      "learning.memory_bytes = 60000\nexits.disagreement = " + disagreement + "\n" + more);
  Random random(5);
  ThreadPool pool(2);
  model.memory.replay = RandomExamples(model, remembered, random);
  FitExits(random, pool, model);
  return model;
}

TEST(Exits, SeldomChangeTheClassOfANewRecordAndSurviveTheFile) {
  constexpr size_t kRecords = 2000;
  const ModelData model = WithExits(1500, "0.005");
  Random random(6);
  const Examples records = RandomExamples(model, kRecords, random);
  std::vector<Verdict> fast(kRecords);
  std::vector<Verdict> full(kRecords);
  Workload workload;
  Engine engine(model);
  engine.CountInto(&workload);
  engine.Score(records.Rows(0, kRecords), fast);
  Engine(model, EngineKind::kFull).Score(records.Rows(0, kRecords), full);
  size_t changed = 0;
  for (size_t i = 0; i < kRecords; ++i) changed += fast[i].class_id != full[i].class_id ? 1 : 0;
  size_t left = 0;
  for (const Workload::EarlyExit& exit : workload.exits) left += exit.records;
  EXPECT_GT(left, kRecords / 4);
  EXPECT_LT(changed, 0.0075 * kRecords);
  EXPECT_EQ(ParseModel(SerializeModel(model), "").exits, model.exits);
}

TEST(Exits, StayClosedWithTooFewRecordsOrWhenTurnedOff) {
  const auto closed = testing::Each(testing::Field(&Exit::margin, Exit::kNeverSure));
  EXPECT_THAT(WithExits(250, "0.001").exits, closed);
  EXPECT_THAT(WithExits(250, "0.1", "spiking.layers = [256]").exits, closed);
  EXPECT_THAT(WithExits(1500, "0").exits, testing::IsEmpty());
}

}  // namespace
}  // namespace neuropulse
