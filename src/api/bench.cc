#include <algorithm>
#include <chrono>

#include "base/fail.h"
#include "base/thread_pool.h"
#include "engine/engine.h"
#include "engine/stream.h"
#include "kernels/targets.h"
#include "neuropulse/detect.h"
#include "tables/table_records.h"

namespace neuropulse {
namespace {

using Clock = std::chrono::steady_clock;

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

}  // namespace

Benchmark Bench(const Model& model, const Input& input, double seconds, const RunOptions& options) {
  const size_t features = model.data().encoder.features();
  MatrixBuffer buffer(kMaxValues / features, features);
  Benchmark result;
  const Clock::time_point start = Clock::now();
  TableRecords source(input, model.data().schema, TableRecords::kUnlabelled);
  for (uint16_t label = 0; result.records < kMaxValues / features; ++result.records) {
    if (!source.Next(buffer.Rows(result.records, 1)[0], label)) break;
  }
  if (result.records == 0) Fail("{}: there are no rows of data", source.name());
  result.reading_records_per_second = static_cast<double>(result.records) / SecondsSince(start);

  // This pass also warms the caches.
  Engine engine(model.data());
  std::vector<Verdict> verdicts(result.records);
  engine.Score(buffer.Top(result.records), verdicts);
  result.firing_rates = engine.FiringRates();

  result.simd = SimdTarget();
  result.threads = std::min(ThreadCount(options.threads), kMaxScoringThreads);
  Replay replay(buffer.Top(result.records), seconds);
  ScoreStream(model.data(), replay, result.threads, [](const Scored& /*scored*/) {});
  result.records_per_second = replay.RecordsPerSecond();
  return result;
}

}  // namespace neuropulse
