#include "snn/continual/rehearsal.h"

#include <algorithm>
#include <cmath>

namespace neuropulse {
namespace {

// The lesson's share of a batch falls, so that the model does not end up favouring its classes.
constexpr double kFirstLessonShare = 1.0 / 3;
constexpr double kLastLessonShare = 0.1;

constexpr double kBenignShareOfReplay = 0.5;

// A class that only lessons taught is too small to come up often by its size, and the network holds
// it loosely, so the next lesson that resembles it would take its rows. Under the policy kCertainty
// such classes share this much on top, which makes it a quarter of all replay.
constexpr double kExtraForTaughtClasses = 1.0 / 3;

// A record is drawn by the root of the rows that it stands for, and an attack class by the root of
// their sum. So rare variants and rare classes come up often, and common ones still more often.
std::vector<double> CumulativeChances(const Examples& replay, const ModelData& model) {
  const size_t classes = model.schema.classes.size();
  std::vector<double> sizes(classes);
  for (size_t row = 0; row < replay.size(); ++row) {
    sizes[replay.labels[row]] += std::sqrt(replay.counts[row]);
  }
  const auto is_taught = [&](size_t id) {
    return model.alert_policy == AlertPolicy::kCertainty && sizes[id] > 0 &&
           model.training.class_rows[id] == 0;
  };
  double attacks = 0;
  double taught = 0;
  for (size_t id = kBenign + 1; id < classes; ++id) {
    attacks += std::sqrt(sizes[id]);
    taught += is_taught(id) ? 1 : 0;
  }
  std::vector<double> cumulative;
  double total = 0;
  for (size_t row = 0; row < replay.size(); ++row) {
    const uint16_t id = replay.labels[row];
    double share = id == kBenign ? kBenignShareOfReplay
                                 : (1 - kBenignShareOfReplay) * std::sqrt(sizes[id]) / attacks;
    if (id != kBenign && is_taught(id)) share += kExtraForTaughtClasses / taught;
    total += share * std::sqrt(replay.counts[row]) / sizes[id];
    cumulative.push_back(total);
  }
  return cumulative;
}

}  // namespace

Rehearsal::Rehearsal(const Examples& lesson, const Examples& replay, const ModelData& model)
    : lesson_(lesson),
      replay_(replay),
      lesson_sampler_(lesson.labels, model.schema.classes.size(), model.settings.training.balance),
      cumulative_(CumulativeChances(replay, model)),
      batch_{lesson.features} {}

const Examples& Rehearsal::NextBatch(size_t size, double progress, Random& random) {
  const double share =
      replay_.size() == 0 ? 1 : std::lerp(kFirstLessonShare, kLastLessonShare, progress);
  batch_.Clear();
  while (static_cast<double>(batch_.size()) < share * static_cast<double>(size)) {
    batch_.Append(lesson_, lesson_sampler_.Next(random));
  }
  origins_.assign(batch_.size(), kFromLesson);
  while (batch_.size() < size) {
    const double point = random.Uniform() * cumulative_.back();
    origins_.push_back(std::ranges::lower_bound(cumulative_, point) - cumulative_.begin());
    batch_.Append(replay_, origins_.back());
  }
  return batch_;
}

}  // namespace neuropulse
