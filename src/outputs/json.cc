#include <nlohmann/json.hpp>

#include "outputs/report.h"
#include "outputs/work_text.h"

namespace neuropulse {
namespace {

using Json = nlohmann::ordered_json;

Json OrNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

// In ASCII, so that no control character of a user's text reaches a terminal.
// A file's name need not be UTF-8.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

Json AsJson(const BinaryMetrics& metrics) {
  return {{"binary_accuracy", metrics.accuracy},
          {"detection_rate", OrNull(metrics.detection_rate)},
          {"false_alarm_rate", OrNull(metrics.false_alarm_rate)},
          {"auc", OrNull(metrics.auc)}};
}

Json AsJson(const Change& change) { return {{"before", change.before}, {"after", change.after}}; }

Json AsJson(const ClassCount& count) { return {{"name", count.name}, {"rows", count.rows}}; }

Json AsJson(const ClassChange& change) {
  return {{"name", change.name},
          {"rows", change.rows},
          {"recall", AsJson(change.recall)},
          {"alert_rate", AsJson(change.alert_rate)}};
}

Json AsJson(const Operations& mean) {
  return {{"spikes", mean.spikes},
          {"neuron_updates", mean.neuron_updates},
          {"ActivationSparsity",
           mean.neuron_updates > 0 ? Json(1 - mean.spikes / mean.neuron_updates) : Json()},
          {"Effective_ACs", mean.effective_acs},
          {"Effective_MACs", mean.effective_macs},
          {"Dense", mean.dense}};
}

Json WorkJson(const Workload& workload, std::span<const double> seconds) {
  if (workload.records == 0) return {};
  const auto records = static_cast<double>(workload.records);
  Json work = {{"records", workload.records},
               {"per_record", AsJson(workload.PerRecord())},
               {"exits", Json::array()}};
  for (const auto& [steps, left] : workload.exits)
    work["exits"].push_back({{"steps", steps}, {"share", static_cast<double>(left) / records}});
  for (size_t i = 0; i < workload.modules.size(); ++i) {
    Json& module = work["modules"][workload.modules[i].name] =
        AsJson(workload.modules[i].operations / records);
    if (!seconds.empty()) module["seconds"] = seconds[i];
  }
  return work;
}

Json EnergyJson(const Workload& workload, const EnergyOptions& options) {
  if (workload.records == 0) return {};
  Json profiles = Json::array();
  for (const Hardware& hardware : options.hardware) {
    const double joules = Joules(workload.PerRecord(), hardware);
    Json modules;
    for (const auto& [name, operations] : workload.modules)
      modules[name] = Joules(operations / static_cast<double>(workload.records), hardware);
    profiles.push_back({{"name", hardware.name},
                        {"joules_per_record", joules},
                        {"watts", joules * options.records_per_second},
                        {"joules_by_module", modules},
                        {"leaves_out", hardware.leaves_out}});
  }
  return {{"note", kEnergyNote},
          {"records_per_second", options.records_per_second},
          {"hardware", profiles}};
}

Json AsJson(const Lesson& lesson);

template <typename T>
Json AsJson(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(AsJson(item));
  return list;
}

Json AsJson(const Lesson& lesson) {
  return {{"number", lesson.number},
          {"files", lesson.files},
          {"method", lesson.method},
          {"classes", AsJson(lesson.classes)},
          {"relation_classes", AsJson(lesson.relation_classes)},
          {"new_classes", lesson.new_classes},
          {"new_categories", lesson.new_categories},
          {"forced", lesson.forced}};
}

Json AsJson(const NetworkInfo& info) {
  Json columns = Json::array();
  std::string label;
  for (const ColumnUse& column : info.columns) {
    if (column.role == ColumnUse::kLabel) {
      label = column.name;
    } else {
      columns.push_back({{"name", column.name},
                         {"type", column.role == ColumnUse::kNumeric ? "numeric" : "categorical"}});
    }
  }
  const TrainingSummary& training = info.training;
  const bool validated = training.validation_rows > 0;
  return {{"input_neurons", info.input_neurons},
          {"parameters", info.parameters},
          {"classes", info.classes},
          {"label", label},
          {"columns", columns},
          {"training",
           {{"seed", training.seed},
            {"class_rows", training.class_rows},
            {"validation_rows", training.validation_rows},
            {"rounds", training.rounds},
            {"records_seen", training.records_seen},
            {"validation_accuracy", validated ? Json(training.validation_accuracy) : Json()},
            {"validation_macro_f1", validated ? Json(training.validation_macro_f1) : Json()}}},
          {"alerts",
           {{"false_alarms", info.settings.alerts.false_alarms},
            {"threshold", info.calibration.threshold},
            {"benign_rows", info.calibration.benign_rows},
            {"from_site", info.calibration.from_site}}},
          {"taught_rows", info.taught_rows},
          {"remembered_rows", info.remembered_rows},
          {"settings", ToToml(info.settings)}};
}

}  // namespace

std::string ToJson(const ModelInfo& info) {
  Json json = {{"format_version", info.format_version},
               {"input", info.is_traffic ? "traffic" : "table"}};
  json.update(AsJson(static_cast<const NetworkInfo&>(info)));
  json["lessons"] = AsJson(info.lessons);
  if (info.relations) {
    json["relations"] = AsJson(*info.relations);
    json["relations"]["in_file"] = info.has_own_relations;
  }
  return Dump(json);
}

std::string ToJson(const Evaluation& evaluation, const EnergyOptions& energy) {
  Json classes = Json::array();
  for (const ClassMetrics& c : evaluation.classes) {
    classes.push_back({{"name", c.name},
                       {"known", classes.size() < evaluation.known_classes},
                       {"rows", c.rows},
                       {"precision", c.precision},
                       {"recall", c.recall},
                       {"f1", c.f1},
                       {"alert_rate", c.alert_rate}});
  }
  return Dump({{"rows", evaluation.rows},
               {"accuracy", evaluation.accuracy},
               {"macro_f1", evaluation.macro_f1},
               {"by_class", AsJson(evaluation.by_class)},
               {"by_alert", AsJson(evaluation.by_alert)},
               {"classes", classes},
               {"confusion", evaluation.confusion},
               {"work", WorkJson(evaluation.workload, {})},
               {"energy_estimate", EnergyJson(evaluation.workload, energy)}});
}

std::string ToJson(const Benchmark& benchmark, const EnergyOptions& energy) {
  return Dump({{"records", benchmark.records},
               {"threads", benchmark.threads},
               {"simd", benchmark.simd},
               {"records_per_second", benchmark.records_per_second},
               {"reading_records_per_second", benchmark.reading_records_per_second},
               {"p50_seconds", benchmark.median_seconds},
               {"p99_seconds", benchmark.p99_seconds},
               {"work", WorkJson(benchmark.workload, benchmark.module_seconds)},
               {"energy_estimate", EnergyJson(benchmark.workload, energy)}});
}

std::string ToJson(const LessonReport& report) {
  return Dump({{"lesson", AsJson(report.lesson)},
               {"taught", AsJson(report.taught)},
               {"remembered", AsJson(report.remembered)},
               {"relations_taught", AsJson(report.relations_taught)},
               {"relations_remembered", AsJson(report.relations_remembered)},
               {"objections", report.objections},
               {"warnings", report.warnings}});
}

std::string ToJson(const CalibrationReport& report) {
  return Dump({{"benign_rows", report.benign_rows},
               {"attack_rows", report.attack_rows},
               {"false_alarms", report.budget},
               {"threshold", AsJson(report.threshold)},
               {"false_alarm_rate", AsJson(report.false_alarm_rate)},
               {"remembered", AsJson(report.remembered)},
               {"relation_threshold",
                report.relation_threshold ? AsJson(*report.relation_threshold) : Json()},
               {"relations_remembered", AsJson(report.relations_remembered)},
               {"objections", report.objections},
               {"warnings", report.warnings}});
}

}  // namespace neuropulse
