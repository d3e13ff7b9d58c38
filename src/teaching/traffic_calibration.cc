#include "teaching/traffic_calibration.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/fail.h"
#include "incidents/alert_correlator.h"
#include "incidents/classes.h"
#include "pipeline/pipeline.h"
#include "snn/continual/site_calibration.h"
#include "snn/inference/scheduler.h"

namespace neuropulse {
namespace {

// However quiet a site is, an alert needs an attack to be 90% likely.
constexpr float kLowestThreshold = 2.3F;

constexpr size_t kMostCandidates = 250'000;

struct Candidate {
  FlowUpdate update;
  std::vector<float> features;
  Streaks streaks;
  Verdict verdict;
};

size_t IncidentsAt(float threshold, const std::deque<Candidate>& candidates, const Schema& schema) {
  size_t count = 0;
  const HomeNetworks home;
  IncidentTracker tracker("", home, [&](const IncidentState& /*state*/, IncidentStatus status) {
    count += status == IncidentStatus::kOpened ? 1 : 0;
  });
  const AlertCorrelator correlator(AlertNames(schema), {});
  for (const auto& [update, features, streaks, verdict] : candidates) {
    Finding finding{update, features, streaks, verdict};
    finding.verdict.alert = verdict.score > threshold;
    correlator.Add(finding, tracker);
  }
  tracker.Flush();
  return count;
}

// Incidents fall as the threshold rises, apart from one that splits in two.
float LowestThreshold(float lowest, size_t allowed, const std::deque<Candidate>& candidates,
                      const Schema& schema) {
  std::vector<float> scores = {lowest};
  for (const Candidate& candidate : candidates) {
    if (candidate.verdict.score > lowest) scores.push_back(candidate.verdict.score);
  }
  std::ranges::sort(scores);
  const auto is_too_low = [&](float threshold) {
    return IncidentsAt(threshold, candidates, schema) > allowed;
  };
  return is_too_low(lowest) ? *std::ranges::partition_point(scores, is_too_low) : lowest;
}

}  // namespace

CalibrationReport CalibrateOnTraffic(const Input& input, const RunOptions& options,
                                     ModelData& model) {
  const float before = model.alert_rule.threshold;
  CalibrationReport report{.is_traffic = true, .budget = model.settings.alerts.false_alarms};
  FlowLabels labels(model.schema.classes, input.benign);
  std::deque<Candidate> candidates;
  const auto add = [&](const Finding& finding, auto /*record*/) {
    const auto& [update, features, streaks, verdict, names] = finding;
    const bool is_benign = update.label == kBenign || update.label == kUnlabelled;
    (is_benign ? report.benign_rows : report.attack_rows) += update.is_last ? 1 : 0;
    if (!is_benign || verdict.score <= std::min(before, kLowestThreshold)) return;
    if (candidates.size() == kMostCandidates) {
      Fail("{}: over the limit of {} suspicious flows; calibrate on a shorter or a quieter time",
           NameOf(input), Count(kMostCandidates));
    }
    candidates.push_back({update, {features.begin(), features.end()}, streaks, verdict});
  };
  TapPipeline(&model, input, &labels, options, add);
  if (report.benign_rows == 0) Fail("{}: there is no benign flow", NameOf(input));

  const auto flows = static_cast<double>(report.benign_rows);
  const size_t enough = std::llround(3 / report.budget);
  const bool may_lower = report.benign_rows >= enough;
  if (!may_lower) {
    report.warnings.push_back(
        fmt::format("{} flows can raise the threshold, but it takes {} to lower it for this budget",
                    Count(report.benign_rows), Count(enough)));
  }
  const float after =
      LowestThreshold(may_lower ? kLowestThreshold : before,
                      static_cast<size_t>(report.budget * flows), candidates, model.schema);
  report.threshold = {before, after};
  report.false_alarm_rate = {
      static_cast<double>(IncidentsAt(before, candidates, model.schema)) / flows,
      static_cast<double>(IncidentsAt(after, candidates, model.schema)) / flows};

  ThreadPool pool(std::min(ThreadCount(options.threads), kMaxScoringThreads));
  const ModelData old = model;
  model.alert_rule.threshold = after;
  if (may_lower || after != before) {
    model.calibrated_on_site = true;
    model.calibration_rows = report.benign_rows;
  }
  CheckDetection(old, model,
                 "Look at this traffic with `detect`, and teach its false incidents away with "
                 "`learn --as benign`",
                 pool, report);
  return report;
}

}  // namespace neuropulse
