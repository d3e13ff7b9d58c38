#include <algorithm>
#include <chrono>

#include "base/clock.h"
#include "base/fail.h"
#include "base/thread_pool.h"
#include "features/feature_binding.h"
#include "features/features.h"
#include "neuropulse/detect.h"
#include "pipeline/pipeline.h"
#include "snn/inference/engine.h"
#include "snn/inference/modules.h"
#include "snn/inference/scheduler.h"
#include "snn/kernels/targets.h"
#include "tables/table_records.h"

namespace neuropulse {
namespace {

constexpr size_t kMaxValues = 10'000'000;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Gives records from memory, round after round, until the time is up.
class Replay : public RecordSource {
 public:
  Replay(ConstMatrix records, double seconds) : records_(records), seconds_(seconds) {}

  bool Next(std::span<float> record, uint16_t& label) override {
    const size_t row = given_ % records_.rows;
    if (row == 0 && given_ > 0 && SecondsSince(start_) >= seconds_) return false;
    std::ranges::copy(records_[row], record.begin());
    label = kBenign;
    ++given_;
    return true;
  }

  double RecordsPerSecond() const { return static_cast<double>(given_) / SecondsSince(start_); }

 private:
  ConstMatrix records_;
  double seconds_;
  Clock::time_point start_ = Clock::now();
  size_t given_ = 0;
};

// These two return how many records they read, of which `room` has the first.
size_t ReadTableInto(const Input& input, const Schema& schema, Matrix room) {
  TableRecords source(input, schema, TableRecords::kUnlabelled);
  size_t read = 0;
  for (uint16_t label = 0; read < room.rows && source.Next(room[read], label);) ++read;
  return read;
}

size_t ReadTrafficInto(const Input& input, const Schema& schema, Matrix room) {
  const FeatureBinding binding(TrafficColumns(), schema.features);
  size_t read = 0;
  TapPipeline(nullptr, input, nullptr, {}, [&](const Finding& finding, auto /*record*/) {
    if (read++ < room.rows) binding.Apply(finding.features, room[read - 1]);
  });
  return read;
}

// Each record once, as a call of its own. The times include one reading of the clock.
void TimeSingleRecords(Engine& engine, ConstMatrix records, Benchmark& result) {
  std::vector<double> times(records.rows);
  for (size_t row = 0; row < records.rows; ++row) {
    Verdict verdict;
    const Clock::time_point start = Clock::now();
    engine.Score(records.Rows(row, 1), {&verdict, 1});
    times[row] = SecondsSince(start);
  }
  std::ranges::sort(times);
  result.median_seconds = times[times.size() / 2];
  result.p99_seconds = times[times.size() * 99 / 100];
}

double SecondsForLap() {
  constexpr size_t kLaps = 10'000;
  Laps laps(1);
  laps.Start();
  for (size_t i = 0; i < kLaps; ++i) laps.End(0);
  return std::chrono::duration<double>(laps.totals()[0].time).count() / kLaps;
}

// A module takes only a few times as long as a reading of the clock, so that is taken off.
std::vector<double> TimeModules(Engine& engine, ConstMatrix records, size_t modules) {
  Laps laps(modules);
  engine.TimeInto(&laps);
  for (size_t row = 0; row < records.rows; ++row) {
    Verdict verdict;
    laps.Start();
    engine.Score(records.Rows(row, 1), {&verdict, 1});
  }
  engine.TimeInto(nullptr);
  const double overhead = SecondsForLap();
  std::vector<double> seconds;
  for (const auto& [time, count] : laps.totals()) {
    const double own =
        std::chrono::duration<double>(time).count() - overhead * static_cast<double>(count);
    seconds.push_back(std::max(own, 0.0) / static_cast<double>(records.rows));
  }
  return seconds;
}

}  // namespace

Benchmark Bench(const Model& model, const Input& input, double seconds, const RunOptions& options) {
  const size_t features = model.data().encoder.features();
  MatrixBuffer buffer(kMaxValues / features, features);
  Benchmark result;
  const Clock::time_point start = Clock::now();
  const Matrix room = buffer.Top(kMaxValues / features);
  const size_t read = model.is_traffic() ? ReadTrafficInto(input, model.data().schema, room)
                                         : ReadTableInto(input, model.data().schema, room);
  if (read == 0) Fail("{}: there are no rows of data", NameOf(input));
  result.records = std::min(read, room.rows);
  result.reading_records_per_second = static_cast<double>(read) / SecondsSince(start);

  // This pass also warms the caches.
  const ConstMatrix records = buffer.Top(result.records);
  Engine engine(model.data(), options.engine);
  std::vector<Verdict> verdicts(result.records);
  engine.CountInto(&result.workload);
  engine.Score(records, verdicts);
  engine.CountInto(nullptr);
  TimeSingleRecords(engine, records, result);
  if (result.workload.records > 0)
    result.module_seconds = TimeModules(engine, records, result.workload.modules.size());

  result.simd = SimdTarget();
  result.threads = std::min(ThreadCount(options.threads), kMaxScoringThreads);
  Replay replay(records, seconds);
  ScoreStream(model.data(), replay, options, [](const Scored& /*scored*/) {});
  result.records_per_second = replay.RecordsPerSecond();
  return result;
}

}  // namespace neuropulse
