#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "outputs/lesson_text.h"
#include "outputs/report.h"
#include "outputs/text_table.h"
#include "outputs/work_text.h"

namespace neuropulse {
namespace {

std::string ColumnLists(const std::vector<ColumnUse>& columns) {
  std::string text;
  for (const auto& [role, title] : {std::pair{ColumnUse::kLabel, "Label"},
                                    {ColumnUse::kNumeric, "Numeric"},
                                    {ColumnUse::kCategorical, "Categorical"},
                                    {ColumnUse::kLeftOut, "Left out"}}) {
    std::vector<std::string> items;
    for (const ColumnUse& column : columns) {
      if (column.role != role) continue;
      const std::string name = column.name.empty()
                                   ? fmt::format("column {}", &column - columns.data() + 1)
                                   : column.name;
      items.push_back(column.reason.empty() ? name : fmt::format("{} ({})", name, column.reason));
    }
    if (!items.empty()) text += WrappedList(title, items);
  }
  return text;
}

std::string ClassList(const std::vector<ClassCount>& classes) {
  std::vector<std::string> items;
  items.reserve(classes.size());
  for (const auto& [name, rows] : classes) {
    items.push_back(fmt::format("{} ({}{})", name, items.empty() ? "benign, " : "", Count(rows)));
  }
  return WrappedList("Classes", items);
}

std::string ConfusionTable(const Evaluation& evaluation) {
  std::vector<TextRow> rows = {{"true \\ predicted"}};
  for (size_t id = 0; id < evaluation.classes.size(); ++id) {
    TextRow& row = rows.emplace_back(TextRow{evaluation.classes[id].name});
    for (size_t other = 0; other < evaluation.known_classes; ++other) {
      row.push_back(Count(evaluation.confusion[id][other]));
    }
    if (id < evaluation.known_classes) rows[0].push_back(evaluation.classes[id].name);
  }
  return TextTable(rows);
}

std::string ClassTable(const NetworkInfo& info) {
  std::vector<TextRow> classes = {{"class", "training rows", "lesson rows", "remembered"}};
  for (size_t id = 0; id < info.classes.size(); ++id) {
    classes.push_back({info.classes[id] + (id == 0 ? " (benign)" : ""),
                       Count(info.training.class_rows[id]), Count(info.taught_rows[id]),
                       Count(info.remembered_rows[id])});
  }
  return TextTable(classes);
}

std::string RelationsText(const NetworkInfo& info, bool is_own) {
  return fmt::format(
      "\nIts network for relations{}: {} input neurons, {} parameters.\n"
      "One score over {:.2f} opens an incident.\n{}\n{}",
      is_own ? "" : " is the built-in one", Count(info.input_neurons), Count(info.parameters),
      info.calibration.threshold, ColumnLists(info.columns), ClassTable(info));
}

}  // namespace

std::string ToText(const InputSummary& summary) {
  size_t rows = 0;
  for (const ClassCount& count : summary.classes) rows += count.rows;
  if (summary.flows > 0) {
    return fmt::format("Read {} flows, of which {} have no label, and sampled {} rows.\n{}",
                       Count(summary.flows), Count(summary.unlabelled_flows), Count(rows),
                       ClassList(summary.classes));
  }
  return fmt::format("Read {} rows{}.\n{}{}", Count(rows),
                     summary.layout.empty() ? "" : " in the layout of " + summary.layout,
                     ColumnLists(summary.columns), ClassList(summary.classes));
}

std::string ToText(const Round& round) {
  return fmt::format(
      "Round {}: training loss {:.4f}, validation Brier score {:.4f} and accuracy {}.\n",
      round.number, round.training_loss, round.validation_loss, Percent(round.validation_accuracy));
}

std::string ToText(const TrainingSummary& summary) {
  const size_t rows = std::reduce(summary.class_rows.begin(), summary.class_rows.end());
  const std::string run =
      fmt::format("Trained on {} rows for {} rounds with seed {}.",
                  Count(rows - summary.validation_rows), summary.rounds, summary.seed);
  if (summary.validation_rows == 0) return run + " There were too few rows to hold any out.\n";
  return fmt::format("{}\nOn {} validation rows: accuracy {}, macro-F1 {:.3f}.\n", run,
                     Count(summary.validation_rows), Percent(summary.validation_accuracy),
                     summary.validation_macro_f1);
}

std::string ToText(const ModelInfo& info) {
  return fmt::format(
      "NeuroPulse model of {}, format {}: {} input neurons, {} parameters.\n{}{}{}\n{}{}{}\n{}",
      info.is_traffic ? "traffic" : "tables", info.format_version, Count(info.input_neurons),
      Count(info.parameters), ToText(info.training), ThresholdText(info), ColumnLists(info.columns),
      ClassTable(info),
      info.relations ? RelationsText(*info.relations, info.has_own_relations) : "",
      LessonList(info.lessons), ToToml(info.settings));
}

std::string ToText(const Evaluation& evaluation, const EnergyOptions& energy) {
  const BinaryMetrics& by_class = evaluation.by_class;
  const BinaryMetrics& by_alert = evaluation.by_alert;
  const auto auc = [](const BinaryMetrics& m) {
    return m.auc ? fmt::format("{:.4f}", *m.auc) : "n/a";
  };
  std::string text = fmt::format("Rows: {}.\n\n", Count(evaluation.rows));
  text += TextTable({
      {"", "by class", "by alert"},
      {"Accuracy", Percent(evaluation.accuracy)},
      {"Macro-F1", fmt::format("{:.3f}", evaluation.macro_f1)},
      {"Binary accuracy", Percent(by_class.accuracy), Percent(by_alert.accuracy)},
      {"Detection rate", Percent(by_class.detection_rate), Percent(by_alert.detection_rate)},
      {"False-alarm rate", Percent(by_class.false_alarm_rate), Percent(by_alert.false_alarm_rate)},
      {"AUC", auc(by_class), auc(by_alert)},
  });
  std::vector<TextRow> rows = {{"class", "rows", "precision", "recall", "F1", "alerts"}};
  std::vector<std::string> unknown;
  for (const ClassMetrics& c : evaluation.classes) {
    if (rows.size() > evaluation.known_classes) unknown.push_back(c.name);
    rows.push_back({c.name, Count(c.rows), Percent(c.precision), Percent(c.recall),
                    fmt::format("{:.3f}", c.f1), Percent(c.alert_rate)});
  }
  text += '\n' + TextTable(rows) + '\n' + ConfusionTable(evaluation);
  if (!unknown.empty()) {
    text += '\n' + WrappedList("Classes that the model does not have", unknown) +
            "Their rows are errors in accuracy and F1, and attacks in the other figures.\n";
  }
  return text + WorkText(evaluation.workload, {}, energy);
}

std::string ToText(const Benchmark& benchmark, const EnergyOptions& energy) {
  const auto speed = [](double rate) { return Count(std::lround(rate)) + " records/s"; };
  return TextTable({{"Records", Count(benchmark.records)},
                    {"Threads", Count(benchmark.threads)},
                    {"SIMD", benchmark.simd},
                    {"Inference", speed(benchmark.records_per_second)},
                    {"Reading", speed(benchmark.reading_records_per_second) + " on one thread"},
                    {"One record", fmt::format("{} at the median, {} at p99",
                                               WithPrefix(benchmark.median_seconds, "s"),
                                               WithPrefix(benchmark.p99_seconds, "s"))}},
                   2) +
         WorkText(benchmark.workload, benchmark.module_seconds, energy);
}

}  // namespace neuropulse
