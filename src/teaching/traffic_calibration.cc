#include "teaching/traffic_calibration.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/fail.h"
#include "features/features.h"
#include "incidents/alert_correlator.h"
#include "incidents/classes.h"
#include "pipeline/pipeline.h"
#include "snn/continual/site_calibration.h"
#include "snn/inference/scheduler.h"

namespace neuropulse {
namespace {

// However quiet a site is, a flow's alert needs an attack to be 90% likely.
constexpr float kLowestThreshold = 2.3F;

struct Thresholds {
  float flows;
  float relations;
};

// The benign updates that could alert, to be gathered into incidents at any thresholds.
class Candidates {
 public:
  Candidates(const Schema& schema, const std::vector<Subnet>& home)
      : correlator_(AlertNames(schema), {}, KnowsSprays(schema)), home_(home) {}

  void Add(const Finding& finding, const Input& input) {
    constexpr size_t kMost = 250'000;
    if (all_.size() == kMost) {
      Fail("{}: over the limit of {} suspicious flows; calibrate on a shorter or a quieter time",
           NameOf(input), Count(kMost));
    }
    all_.push_back({finding.update,
                    {finding.features.begin(), finding.features.end()},
                    finding.streaks,
                    finding.verdict,
                    {finding.relations.begin(), finding.relations.end()}});
    scores_.push_back(finding.verdict.score);
    for (const RelationFinding& one : finding.relations)
      relation_scores_.push_back(one.relation.score);
  }

  size_t IncidentsAt(Thresholds thresholds) const {
    size_t count = 0;
    IncidentTracker tracker("", home_, [&](const IncidentState& /*state*/, IncidentStatus status) {
      count += status == IncidentStatus::kOpened ? 1 : 0;
    });
    for (const auto& [update, features, streaks, verdict, relations] : all_) {
      Finding finding{update, features, streaks, verdict};
      finding.verdict.alert = verdict.score > thresholds.flows;
      correlator_.Add(finding, tracker);
      for (const RelationFinding& one : relations) {
        if (one.relation.score > thresholds.relations) correlator_.Add(one, finding, tracker);
      }
    }
    tracker.Flush();
    return count;
  }

  // Both rise together until the budget holds, so the least confident incidents go. Then each comes
  // down again as far as it can.
  Thresholds Fit(Thresholds start, Thresholds lowest, size_t allowed) const {
    // A score is its own threshold, and a rise that was taken from it may round to less.
    constexpr float kRounding = 1e-4F;
    // Incidents fall as a threshold rises, apart from one that splits in two.
    const auto least = [&](float floor, std::vector<float> steps, const auto& thresholds_at) {
      const auto is_too_low = [&](float step) {
        return IncidentsAt(thresholds_at(step)) > allowed;
      };
      if (!is_too_low(floor)) return floor;
      std::erase_if(steps, [&](float step) { return step <= floor; });
      steps.push_back(floor);
      std::ranges::sort(steps);
      return *std::partition_point(steps.begin(), steps.end() - 1, is_too_low);
    };
    std::vector<float> rises;
    for (const float score : scores_) rises.push_back(score - start.flows + kRounding);
    for (const float score : relation_scores_) rises.push_back(score - start.relations + kRounding);
    const float rise = least(0, rises, [&](float step) {
      return Thresholds{start.flows + step, start.relations + step};
    });
    const float relations = least(lowest.relations, relation_scores_,
                                  [&](float step) { return Thresholds{start.flows + rise, step}; });
    return {least(lowest.flows, scores_, [&](float step) { return Thresholds{step, relations}; }),
            relations};
  }

 private:
  struct Candidate {
    FlowUpdate update;
    std::vector<float> features;
    Streaks streaks;
    Verdict verdict;
    std::vector<RelationFinding> relations;
  };

  AlertCorrelator correlator_;
  HomeNetworks home_;
  std::deque<Candidate> all_;
  std::vector<float> scores_;
  std::vector<float> relation_scores_;
};

// Returns what that does to the attacks that the network remembers.
CalibrationReport MoveThreshold(Change threshold, ThreadPool& pool, ModelData& network) {
  network.alert_rule.threshold = static_cast<float>(threshold.before);
  const ModelData old = network;
  network.alert_rule.threshold = static_cast<float>(threshold.after);
  CalibrationReport report;
  CheckDetection(old, network,
                 "Look at this traffic with `detect`, and teach its false incidents away with "
                 "`learn --as benign`",
                 pool, report);
  return report;
}

void NoteCalibration(size_t flows, ModelData& network) {
  network.calibrated_on_site = true;
  network.calibration_rows = flows;
}

}  // namespace

CalibrationReport CalibrateOnTraffic(const Input& input, const CalibrateOptions& options,
                                     ModelData& model, RelationModel* relations) {
  const Thresholds before{model.alert_rule.threshold,
                          relations != nullptr ? relations->network.alert_rule.threshold : 0};
  // Only what an earlier calibration has added comes off the threshold of relations.
  const Thresholds lowest{kLowestThreshold, std::min(before.relations, kRelationThreshold)};
  if (relations != nullptr) relations->network.alert_rule.threshold = lowest.relations;

  CalibrationReport report{.is_traffic = true, .budget = model.settings.alerts.false_alarms};
  FlowLabels labels(model.schema.classes, input.benign);
  Candidates candidates(model.schema, options.home);
  PipelineOptions tapped;
  tapped.run.threads = options.threads;
  tapped.run.progress = options.progress;
  tapped.home = options.home;
  tapped.on_record = [&](const Finding& finding, auto /*record*/) {
    const FlowUpdate& update = finding.update;
    const bool is_benign = update.label == kBenign || update.label == kUnlabelled;
    (is_benign ? report.benign_rows : report.attack_rows) += update.is_last ? 1 : 0;
    const bool may_alert = finding.verdict.score > std::min(before.flows, lowest.flows);
    if (is_benign && (may_alert || !finding.relations.empty())) candidates.Add(finding, input);
  };
  Pipeline pipeline(std::move(tapped));
  pipeline.SetModel(model, relations);
  pipeline.Read(pipeline.Open(""), input, {options.progress, &labels});
  if (report.benign_rows == 0) Fail("{}: there is no benign flow", NameOf(input));

  const auto flows = static_cast<double>(report.benign_rows);
  const size_t enough = std::llround(3 / report.budget);
  const bool may_lower = report.benign_rows >= enough;
  if (!may_lower) {
    report.warnings.push_back(
        fmt::format("{} flows can raise the threshold, but it takes {} to lower it for this budget",
                    Count(report.benign_rows), Count(enough)));
  }
  const Thresholds after = candidates.Fit(before, may_lower ? lowest : before,
                                          static_cast<size_t>(report.budget * flows));
  report.false_alarm_rate = {static_cast<double>(candidates.IncidentsAt(before)) / flows,
                             static_cast<double>(candidates.IncidentsAt(after)) / flows};

  ThreadPool pool(std::min(ThreadCount(options.threads), kMaxScoringThreads));
  report.threshold = {before.flows, after.flows};
  CalibrationReport effect = MoveThreshold(report.threshold, pool, model);
  report.remembered = std::move(effect.remembered);
  report.objections = std::move(effect.objections);
  if (may_lower || after.flows != before.flows) NoteCalibration(report.benign_rows, model);
  if (relations == nullptr) return report;

  const Change change{before.relations, after.relations};
  report.relation_threshold = change;
  effect = MoveThreshold(change, pool, relations->network);
  report.relations_remembered = std::move(effect.remembered);
  if (report.objections.empty() && !effect.objections.empty())
    report.objections = {"for relations, " + effect.objections.front()};
  if (after.relations != before.relations) NoteCalibration(report.benign_rows, relations->network);
  return report;
}

}  // namespace neuropulse
