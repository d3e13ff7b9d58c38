#include "snn/inference/engine.h"

#include <cmath>

#include "snn/inference/observe.h"
#include "snn/inference/scheduler.h"
#include "snn/kernels/targets.h"
#include "support/files.h"
#include "support/models.h"

namespace neuropulse {
namespace {

std::vector<Verdict> Score(const ModelData& model, ConstMatrix records,
                           EngineKind kind = EngineKind::kFast) {
  std::vector<Verdict> verdicts(records.rows);
  Engine(model, kind).Score(records, verdicts);
  return verdicts;
}

class EngineTest : public testing::TestWithParam<Variant> {
 protected:
  static constexpr size_t kRecords = 31;

  Random random_{3};
  ModelData model_ = RandomModel(GetParam().toml);
  MatrixBuffer records_ = RandomRecords(kRecords, random_);
};

TEST_P(EngineTest, FloatEngineAgreesWithTheTrainingPassOnEveryTarget) {
  const Examples examples = EncodeRecords(model_, records_.Top(kRecords));
  ForEachSimdTarget([&] {
    Network network = model_.MakeNetwork({.records = kRecords, .backward = true});
    const std::vector<Evidence> evidence =
        Observe(model_, examples, network.Forward(model_.weights, examples.Rows(0, kRecords)));
    const std::vector<Verdict> verdicts = Score(model_, records_.Top(kRecords), EngineKind::kFloat);
    for (size_t i = 0; i < kRecords; ++i) {
      EXPECT_EQ(verdicts[i], model_.alert_rule.Judge(evidence[i])) << SimdTarget();
    }
  });
}

TEST_P(EngineTest, VerdictDoesNotDependOnTheOtherRecords) {
  for (const EngineKind kind : {EngineKind::kFast, EngineKind::kFloat}) {
    ForEachSimdTarget([&] {
      const std::vector<Verdict> together = Score(model_, records_.Top(kRecords), kind);
      Engine engine(model_, kind);
      for (size_t i = kRecords; i-- > 0;) {
        Verdict alone;
        engine.Score(records_.Rows(i, 1), {&alone, 1});
        EXPECT_EQ(alone, together[i]) << SimdTarget();
      }
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, EngineTest, testing::ValuesIn(AllVariants()),
                         testing::PrintToStringParamName());

TEST(Evidence, SuspicionIsTheLogOddsOfAnAttack) {
  const Evidence evidence = Weigh(std::vector{std::log(5.0F), std::log(1.0F), std::log(4.0F)}, 7);
  EXPECT_EQ(evidence.class_id, kBenign);
  EXPECT_NEAR(evidence.attack_log_odds, 0, 1e-6);
  EXPECT_EQ(Weigh(std::vector{-500.0F, 0.0F, 500.0F}, 0).class_id, 2);
  EXPECT_EQ(Weigh(std::vector{-500.0F, 0.0F, 500.0F}, 0).attack_log_odds, 1000);
}

// Labels each record with its row, and throws at the end if asked.
class MemorySource : public RecordSource {
 public:
  MemorySource(ConstMatrix records, bool fails) : records_(records), fails_(fails) {}

  bool Next(std::span<float> record, uint16_t& label) override {
    if (row_ == records_.rows) return fails_ ? throw Error("bad row") : false;
    std::ranges::copy(records_[row_], record.begin());
    label = row_++;
    return true;
  }

 private:
  ConstMatrix records_;
  bool fails_;
  uint16_t row_ = 0;
};

class StreamTest : public testing::Test {
 protected:
  static constexpr size_t kRecords = 2001;

  void Stream(size_t threads, bool fails) {
    verdicts_.clear();
    MemorySource source(records_.Top(kRecords), fails);
    ScoreStream(model_, source, {.threads = threads}, [&](const Scored& scored) {
      EXPECT_EQ(scored.labels[0], verdicts_.size());
      EXPECT_EQ(scored.verdicts[0], Score(model_, scored.records.Rows(0, 1))[0]);
      verdicts_.insert(verdicts_.end(), scored.verdicts.begin(), scored.verdicts.end());
    });
  }

  Random random_{4};
  ModelData model_ = RandomModel("encoder.poisson = true");
  MatrixBuffer records_ = RandomRecords(kRecords, random_);
  std::vector<Verdict> verdicts_;
};

TEST_F(StreamTest, AnyNumberOfThreadsGivesTheSameVerdictsInOrder) {
  for (const size_t threads : {1, 2, 7}) {
    Stream(threads, /*fails=*/false);
    EXPECT_EQ(verdicts_, Score(model_, records_.Top(kRecords)));
  }
}

TEST_F(StreamTest, AnyNumberOfThreadsCountsTheSameWork) {
  Workload alone;
  Engine engine(model_);
  engine.CountInto(&alone);
  verdicts_.resize(kRecords);
  engine.Score(records_.Top(kRecords), verdicts_);
  MemorySource source(records_.Top(kRecords), false);
  Workload shared;
  ScoreStream(model_, source, {.threads = 12}, [](const Scored& /*scored*/) {},
              {.workload = &shared});
  EXPECT_EQ(shared.records, kRecords);
  EXPECT_EQ(shared.PerRecord(), alone.PerRecord());
}

TEST_F(StreamTest, RecordsBeforeABadRowAreNotLost) {
  EXPECT_THAT([&] { Stream(3, /*fails=*/true); }, FailsWith("bad row"));
  EXPECT_EQ(verdicts_.size(), kRecords);
}

TEST_F(StreamTest, FailingSinkStopsAllThreads) {
  MemorySource source(records_.Top(kRecords), false);
  size_t calls = 0;
  const auto sink = [&](const Scored& /*scored*/) {
    if (++calls == 2) throw Error("disk full");
  };
  EXPECT_THAT([&] { ScoreStream(model_, source, {.threads = 4}, sink); }, FailsWith("disk full"));
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace neuropulse
