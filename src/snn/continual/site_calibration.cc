#include "snn/continual/site_calibration.h"

#include <cmath>

#include "base/fail.h"
#include "io/text.h"
#include "snn/continual/guard.h"
#include "snn/inference/scheduler.h"
#include "snn/training/memory.h"

namespace neuropulse {
namespace {

// With k rows above the threshold, the true rate is uncertain by about 1 / sqrt(k) of itself.
void CheckRowCount(const std::string& name, CalibrationReport& report) {
  const size_t fewest = std::llround(3 / report.budget);
  const size_t enough = std::llround(10 / report.budget);
  const std::string too_few =
      fmt::format("too few benign rows ({}) for a false-alarm budget of {:g}%", report.benign_rows,
                  100 * report.budget);
  if (report.benign_rows < fewest) {
    Fail("{}: {}; it needs at least {}, and {} for a steady threshold", name, too_few, fewest,
         enough);
  }
  if (report.benign_rows < enough) {
    report.warnings.push_back(fmt::format(
        "there are {} to be met closely; {} would give a steady threshold", too_few, enough));
  }
}

}  // namespace

void CheckDetection(const ModelData& old, const ModelData& model, std::string_view advice,
                    ThreadPool& pool, CalibrationReport& report) {
  const size_t classes = model.schema.classes.size();
  const auto compare = [&](const Examples& rows) {
    return Comparison{Examine(old, classes, rows, pool), Examine(model, classes, rows, pool)};
  };
  Comparison held_out = compare(old.memory.held_out);
  held_out.before[kBenign].rows = 0;
  report.remembered = Changes(held_out, model.schema);
  const std::vector<std::string> hidden =
      HiddenClasses(held_out, compare(Remembered(old.memory)), model.schema);
  if (hidden.empty()) return;
  report.objections = {
      fmt::format("the threshold hides attacks of {}. {}", ShortList(hidden), advice)};
}

CalibrationReport CalibrateOnSite(Dataset data, const std::string& name, const RunOptions& run,
                                  ModelData& model) {
  const std::vector<uint32_t> rows = RowsByClass(data.labels, data.schema.classes.size())[kBenign];
  CalibrationReport report{.benign_rows = rows.size(),
                           .attack_rows = data.labels.size() - rows.size(),
                           .budget = model.settings.alerts.false_alarms,
                           .threshold = {.before = model.alert_rule.threshold}};
  if (rows.empty()) {
    Fail(
        "{}: no row has the class {}; if the file calls it something else, name that with --benign",
        name, Quoted(model.schema.classes[kBenign]));
  }
  CheckRowCount(name, report);
  ThreadPool pool(std::min(ThreadCount(run.threads), kMaxScoringThreads), run.progress);
  Examples checked = EncodeRows(model.encoder, data, rows, pool);
  data = {};
  if (Repeats(checked, model.memory.replay)) {
    report.warnings.emplace_back(
        "the model has learned from these same rows, so new ones will alert more often; calibrate "
        "on others");
  }
  for (size_t row = 0; row < model.memory.held_out.size(); ++row) {
    if (model.memory.held_out.labels[row] != kBenign) checked.Append(model.memory.held_out, row);
  }

  const ModelData old = model;
  Random random(1);
  model.memory.held_out.Clear();
  AddToHeldOut(checked, random, pool, model);
  model.calibrated_on_site = true;

  const size_t classes = model.schema.classes.size();
  const ClassResult before = Examine(old, classes, checked, pool)[kBenign];
  const ClassResult after = Examine(model, classes, checked, pool)[kBenign];
  report.threshold.after = model.alert_rule.threshold;
  report.false_alarm_rate = {before.alerts / before.rows, after.alerts / after.rows};
  // Rows that look like attacks push the threshold past real ones. Only the user knows what they
  // are.
  const std::string advice = fmt::format(
      "The model takes {:.1f}% of these rows for known attacks. Remove those that are, or teach "
      "them with `learn --as benign` and calibrate on other rows, or allow more false alarms",
      100 * (1 - after.verdicts[kBenign] / after.rows));
  CheckDetection(old, model, advice, pool, report);
  return report;
}

}  // namespace neuropulse
