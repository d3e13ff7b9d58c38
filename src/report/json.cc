#include <nlohmann/json.hpp>

#include "neuropulse/report.h"

namespace neuropulse {
namespace {

using Json = nlohmann::ordered_json;

Json OrNull(std::optional<double> value) { return value ? Json(*value) : Json(); }

// In ASCII, so that no control character of a user's text reaches a terminal.
std::string Dump(const Json& json) { return json.dump(2, ' ', /*ensure_ascii=*/true) + '\n'; }

}  // namespace

std::string ToJson(const ModelInfo& info) {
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
  return Dump({{"format_version", info.format_version},
               {"input_neurons", info.input_neurons},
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
               {"settings", ToToml(info.settings)}});
}

std::string ToJson(const Evaluation& evaluation) {
  Json classes = Json::array();
  for (const ClassMetrics& c : evaluation.classes) {
    classes.push_back({{"name", c.name},
                       {"known", classes.size() < evaluation.known_classes},
                       {"rows", c.rows},
                       {"precision", c.precision},
                       {"recall", c.recall},
                       {"f1", c.f1}});
  }
  return Dump({{"rows", evaluation.rows},
               {"accuracy", evaluation.accuracy},
               {"macro_f1", evaluation.macro_f1},
               {"binary_accuracy", evaluation.binary_accuracy},
               {"detection_rate", OrNull(evaluation.detection_rate)},
               {"false_alarm_rate", OrNull(evaluation.false_alarm_rate)},
               {"auc", OrNull(evaluation.auc)},
               {"classes", classes},
               {"confusion", evaluation.confusion}});
}

std::string ToJson(const Benchmark& benchmark) {
  return Dump({{"records", benchmark.records},
               {"threads", benchmark.threads},
               {"simd", benchmark.simd},
               {"records_per_second", benchmark.records_per_second},
               {"reading_records_per_second", benchmark.reading_records_per_second},
               {"firing_rates", benchmark.firing_rates}});
}

}  // namespace neuropulse
