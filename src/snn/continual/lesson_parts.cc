#include "snn/continual/lesson_parts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "snn/inference/observe.h"
#include "snn/training/sampling.h"

namespace neuropulse {
namespace {

// Ordinary records come in numbers, and alert about as often as the budget says. The threshold
// and this count are both estimates, hence the allowance.
bool IsFairSample(size_t rows, size_t alarms, const ModelData& model) {
  constexpr size_t kFewestRows = 200;
  if (rows < kFewestRows) return false;
  const double budget = model.settings.alerts.false_alarms;
  const double held_out = std::max(model.memory.held_out.OfClass(kBenign).TotalCount(), 1.0);
  const double noise = std::sqrt(budget / static_cast<double>(rows) + budget / held_out);
  return static_cast<double>(alarms) / static_cast<double>(rows) <= 2 * budget + 3 * noise;
}

// A benign row that is rare stays distant from the profile, and would go on raising an alert. So
// each false alarm counts as a small share of all benign rows so far.
float WeightOfAlarm(size_t alarms, const ModelData& model) {
  constexpr double kShareForEach = 0.01;  // About that of a prototype.
  constexpr double kShareForAll = 0.1;
  const auto rows =
      static_cast<double>(model.training.class_rows[kBenign] + model.taught_rows[kBenign]);
  const double share = std::min(kShareForEach, kShareForAll / static_cast<double>(alarms));
  return static_cast<float>(std::max(1.0, share * rows));
}

}  // namespace

LessonParts SplitLesson(const Examples& rows, const ModelData& model, Random& random,
                        ThreadPool& pool) {
  Examples benign = rows.OfClass(kBenign);
  const std::vector<Evidence> evidence = Observe(model, benign, pool);
  std::vector<size_t> alarms;
  for (size_t row = 0; row < benign.size(); ++row) {
    if (model.alert_rule.Judge(evidence[row]).alert) alarms.push_back(row);
  }
  // Other benign rows are corrections. Each must be learned, and none may move the threshold.
  const bool is_sample = IsFairSample(benign.size(), alarms.size(), model);
  const Split split = SplitRows(rows.labels, model.schema.classes.size(),
                                model.settings.training.validation, random);
  LessonParts parts{{rows.features}, {rows.features}, {}};
  for (const uint32_t row : split.training) parts.training.Append(rows, row);
  for (const uint32_t row : split.validation) {
    (is_sample || rows.labels[row] != kBenign ? parts.held_out : parts.training).Append(rows, row);
  }
  for (const size_t row : alarms) benign.counts[row] = WeightOfAlarm(alarms.size(), model);
  parts.profile = is_sample ? parts.training.OfClass(kBenign) : std::move(benign);
  return parts;
}

}  // namespace neuropulse
