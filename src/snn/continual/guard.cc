#include "snn/continual/guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/text.h"
#include "snn/inference/observe.h"
#include "snn/model/softmax.h"

namespace neuropulse {
namespace {

// What a class may lose, as a share of its rows. Most limits are on probability: against replay, a
// wrong label often ends in a tie that recall does not show, while the recall of two classes that
// overlap swings with no harm done.
constexpr double kMoreFalseAlarms = 0.03;
constexpr double kBetweenBenignAndAttack = 0.06;
constexpr double kToOtherOldClasses = 0.12;
constexpr double kInAll = 0.33;  // A new attack may resemble an old one, and both still alert.

// Whether `lost` of `rows` is more than the share `limit`, by more than chance.
bool IsClearlyOver(double lost, double rows, double limit) {
  constexpr double kStandardErrors = 3;
  const double share = std::clamp(lost / rows, 0.0, 1.0);
  return share - kStandardErrors * std::sqrt(share * (1 - share) / rows) > limit;
}

// Whether a share of a class's remembered rows fell by over a third. It makes no allowance for
// chance, which would let a small class lose nearly everything.
bool IsLargeFall(double from, double to) {
  constexpr double kLeastFall = 0.1;
  return to < from * 2 / 3 && from - to > kLeastFall;
}

bool LostAlerts(const ClassResult& before, const ClassResult& after) {
  return before.rows > 0 && IsLargeFall(before.alerts / before.rows, after.alerts / before.rows);
}

bool IsHarmed(const ClassResult& before, const ClassResult& after, size_t id, size_t known) {
  constexpr double kFewestRows = 2;
  if (before.rows < kFewestRows) return false;
  const auto clearly_over = [&](double lost, double limit) {
    return IsClearlyOver(lost, before.rows, limit);
  };
  const double lost = before.probabilities[id] - after.probabilities[id];
  if (id == kBenign) {
    return clearly_over(before.verdicts[id] - after.verdicts[id], kMoreFalseAlarms) ||
           clearly_over(lost, kBetweenBenignAndAttack);
  }
  const double to_new = std::reduce(
      after.probabilities.begin() + static_cast<std::ptrdiff_t>(known), after.probabilities.end());
  return clearly_over(after.probabilities[kBenign] - before.probabilities[kBenign],
                      kBetweenBenignAndAttack) ||
         clearly_over(lost - to_new, kToOtherOldClasses) || clearly_over(lost, kInAll);
}

// Attacks among a lesson's benign rows push the threshold past every class. The alerts of one class
// show nothing: if it lies near the threshold, they swing with each lesson.
void CheckAlerts(const Comparison& held_out, std::vector<std::string>& objections) {
  constexpr double kFewestAttackRows = 100;
  constexpr double kFewerAlerts = 0.2;
  double rows = 0;
  Change alerts;
  for (size_t id = kBenign + 1; id < held_out.before.size(); ++id) {
    rows += held_out.before[id].rows;
    alerts.before += held_out.before[id].alerts;
    alerts.after += held_out.after[id].alerts;
  }
  if (rows < kFewestAttackRows || !IsClearlyOver(alerts.before - alerts.after, rows, kFewerAlerts))
    return;
  objections.push_back(
      fmt::format("the share of known attacks that alert falls from {:.0f}% to {:.0f}%",
                  100 * alerts.before / rows, 100 * alerts.after / rows));
}

// The class with the highest value, apart from `own`.
size_t Rival(std::vector<double> values, size_t own) {
  values[own] = -std::numeric_limits<double>::infinity();
  return std::ranges::max_element(values) - values.begin();
}

std::string HarmText(const Comparison& comparison, size_t id, const Schema& schema) {
  const ClassResult& before = comparison.before[id];
  const ClassResult& after = comparison.after[id];
  std::vector<double> gains(after.probabilities.size());
  std::ranges::transform(after.probabilities, before.probabilities, gains.begin(), std::minus());
  const auto change = [&](double from, double to) {
    return fmt::format("from {:.0f}% to {:.0f}%", 100 * from / before.rows, 100 * to / before.rows);
  };
  return fmt::format("rows of {} now look more like {} (recall {}, confidence {}, alerts {})",
                     Quoted(schema.classes[id]), Quoted(schema.classes[Rival(gains, id)]),
                     change(before.verdicts[id], after.verdicts[id]),
                     change(before.probabilities[id], after.probabilities[id]),
                     change(before.alerts, after.alerts));
}

}  // namespace

std::vector<ClassResult> Examine(const ModelData& model, size_t known, const Examples& examples,
                                 ThreadPool& pool) {
  const size_t classes = model.schema.classes.size();
  MatrixBuffer all_logits = Logits(model, examples, pool);
  const Matrix logits = all_logits.Top(examples.size()).Cols(0, known);
  const std::vector<Evidence> evidence = Observe(model, examples, logits);
  std::vector<ClassResult> results(classes, {.verdicts = std::vector<double>(classes),
                                             .probabilities = std::vector<double>(classes)});
  for (size_t row = 0; row < examples.size(); ++row) {
    ClassResult& result = results[examples.labels[row]];
    const double count = examples.counts[row];
    const Verdict verdict = model.alert_rule.Judge(evidence[row]);
    result.rows += count;
    result.alerts += verdict.alert ? count : 0;
    result.verdicts[verdict.class_id] += count;
    Softmax(logits[row]);
    for (size_t id = 0; id < known; ++id) result.probabilities[id] += count * logits[row][id];
  }
  return results;
}

std::vector<ClassChange> Changes(const Comparison& comparison, const Schema& schema) {
  std::vector<ClassChange> changes;
  for (size_t id = 0; id < schema.classes.size(); ++id) {
    const ClassResult& before = comparison.before[id];
    const ClassResult& after = comparison.after[id];
    if (before.rows == 0) continue;
    changes.push_back(
        {.name = schema.classes[id],
         .rows = static_cast<size_t>(std::llround(before.rows)),
         .recall = {before.verdicts[id] / before.rows, after.verdicts[id] / before.rows},
         .alert_rate = {before.alerts / before.rows, after.alerts / before.rows}});
  }
  return changes;
}

Examples Remembered(const Memory& memory) {
  Examples all = memory.replay;
  all.Append(memory.held_out);
  return all;
}

double BestRecall(const ModelData& model, size_t id, const ClassResult& now) {
  if (now.rows == 0) return 0;
  return std::max(now.verdicts[id] / now.rows,
                  id < model.best_recalls.size() ? model.best_recalls[id] : 0);
}

std::vector<std::string> Objections(const Comparison& held_out, const Comparison& remembered,
                                    const ModelData& old, const Schema& schema) {
  constexpr double kEnoughHeldOut = 10;
  const size_t known = old.schema.classes.size();
  std::vector<std::string> objections;
  for (size_t id = 0; id < known; ++id) {
    const Comparison& sample = held_out.before[id].rows < kEnoughHeldOut ? remembered : held_out;
    const ClassResult& was = remembered.before[id];
    const ClassResult& now = remembered.after[id];
    const double best = BestRecall(old, id, was);
    if (IsHarmed(sample.before[id], sample.after[id], id, known)) {
      objections.push_back(HarmText(sample, id, schema));
    } else if (id == kBenign || was.rows == 0) {
      continue;
    } else if (now.verdicts[id] < was.verdicts[id] &&
               IsLargeFall(best, now.verdicts[id] / now.rows)) {
      objections.push_back(HarmText(remembered, id, schema));
      if (best > was.verdicts[id] / was.rows)
        objections.back() += fmt::format(", and its recall was once {:.0f}%", 100 * best);
    } else if (old.alert_policy == AlertPolicy::kCertainty && LostAlerts(was, now)) {
      objections.push_back(HarmText(remembered, id, schema));
    }
  }
  CheckAlerts(held_out, objections);
  return objections;
}

std::vector<std::string> HiddenClasses(const Comparison& held_out, const Comparison& remembered,
                                       const Schema& schema) {
  constexpr double kMostLost = 0.05;
  std::vector<std::string> hidden;
  for (size_t id = kBenign + 1; id < schema.classes.size(); ++id) {
    const ClassResult& before = held_out.before[id];
    const double lost = before.alerts - held_out.after[id].alerts;
    if ((before.rows > 0 && IsClearlyOver(lost, before.rows, kMostLost)) ||
        LostAlerts(remembered.before[id], remembered.after[id])) {
      hidden.push_back(schema.classes[id]);
    }
  }
  return hidden;
}

std::vector<std::string> Shortfalls(const std::vector<ClassResult>& taught,
                                    const ModelData& model) {
  const Schema& schema = model.schema;
  std::vector<std::string> shortfalls;
  for (size_t id = 0; id < taught.size(); ++id) {
    if (2 * taught[id].verdicts[id] >= taught[id].rows) {
      if (model.alert_policy == AlertPolicy::kCertainty && id != kBenign &&
          2 * taught[id].alerts < taught[id].rows) {
        shortfalls.push_back(
            fmt::format("most of this lesson's rows of {} are too like benign ones to alert",
                        Quoted(schema.classes[id])));
      }
      continue;
    }
    shortfalls.push_back(fmt::format(
        "the model could not learn to tell this lesson's rows of {} from {}",
        Quoted(schema.classes[id]), Quoted(schema.classes[Rival(taught[id].verdicts, id)])));
  }
  return shortfalls;
}

}  // namespace neuropulse
