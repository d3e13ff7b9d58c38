#include "apps/watch/model_metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace neuropulse {

ModelMetrics::ModelMetrics(const ModelData& model, Hardware hardware, Status& status)
    : threshold_(model.alert_rule.threshold),
      hardware_(std::move(hardware)),
      status_(status),
      engine_(model) {
  const Examples benign = model.memory.held_out.OfClass(kBenign);
  std::vector<Verdict> verdicts(benign.size());
  engine_.Score(benign.Rows(0, benign.size()), verdicts);
  for (size_t i = 0; i < verdicts.size(); ++i)
    remembered_[BandOf(verdicts[i].score)] += benign.counts[i];
  engine_.CountInto(&sample_);
}

void ModelMetrics::Continue(const ModelMetrics& before) {
  joules_before_ = before.TotalJoules();
  if (threshold_ == before.threshold_ && remembered_ == before.remembered_)
    recent_ = before.recent_;
}

double ModelMetrics::TotalJoules() const {
  return joules_before_ +
         (records_ > 0 ? static_cast<double>(records_) * Joules(sample_.PerRecord(), hardware_)
                       : 0);
}

size_t ModelMetrics::BandOf(float score) const {
  constexpr std::array<float, 5> kEdges = {1 / 16.0F, 1 / 8.0F, 1 / 4.0F, 1 / 2.0F, 1};
  return std::ranges::count_if(kEdges, [&](float share) { return score > share * threshold_; });
}

void ModelMetrics::Add(std::span<const float> record, const Verdict& verdict) {
  constexpr size_t kRecordsToHalve = 100'000;
  // Counting operations is slow. A prime does not fall into step with a table's rows.
  constexpr size_t kRecordsForOneCounted = 251;
  ++status_.records;
  status_.alerts += verdict.alert ? 1 : 0;
  ++recent_[BandOf(verdict.score)];
  if (records_++ % kRecordsForOneCounted == 0) {
    Verdict again;
    engine_.Score(ConstMatrix{record.data(), 1, record.size(), record.size()}, {&again, 1});
  }
  if (records_ % kRecordsToHalve != 0) return;
  for (double& count : recent_) count /= 2;
}

// The drift is Kolmogorov and Smirnov's distance, at the edges of the bands.
void ModelMetrics::Publish() {
  constexpr double kFewestForDrift = 100;
  status_.threshold = threshold_;
  status_.drift.reset();
  status_.joules = std::max(status_.joules, TotalJoules());  // A counter never falls.
  const double all_remembered = std::reduce(remembered_.begin(), remembered_.end());
  const double all_recent = std::reduce(recent_.begin(), recent_.end());
  if (all_recent < kFewestForDrift || all_remembered == 0) return;
  double gap = 0;
  for (size_t band = 0; band < recent_.size(); ++band) {
    gap += recent_[band] / all_recent - remembered_[band] / all_remembered;
    status_.drift = std::max(status_.drift.value_or(0), std::abs(gap));
  }
}

}  // namespace neuropulse
