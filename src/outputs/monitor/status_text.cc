#include "outputs/monitor/status_text.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "neuropulse/error.h"

namespace neuropulse {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

// A name may come from a model's training data. Its own backslashes are doubled, so that a name
// with a control character stays apart from one that spells out the escape.
std::string PrintableName(std::string_view name) {
  std::string doubled;
  for (const char c : name) doubled.append(c == '\\' ? 2 : 1, c);
  return Printable(doubled);
}

template <typename Value>
std::map<std::string, Value> WithPrintableNames(const std::map<std::string, Value>& values) {
  std::map<std::string, Value> printable;
  for (const auto& [name, value] : values) printable[PrintableName(name)] = value;
  return printable;
}

std::vector<MetricFamily> Families(const Status& status) {
  std::vector<MetricFamily> all;
  const auto family = [&](const std::string& name, const char* help) {
    all.push_back({"neuropulse_" + name, help,
                   name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge});
  };
  const auto sample = [&](auto value, std::vector<prometheus::ClientMetric::Label> labels) {
    prometheus::ClientMetric& metric = all.back().metric.emplace_back();
    metric.label = std::move(labels);
    for (auto& label : metric.label) label.value = PrintableName(label.value);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  };
  const auto single = [&](const char* name, const char* help, auto value) {
    family(name, help);
    sample(value, {});
  };
  single("inputs_total", "Packets, lines, datagrams or messages that were read.", status.inputs);
  single("duplicate_packets_total", "Copies of packets, as from a mirror port, that count once.",
         status.duplicate_packets);
  single("records_total", "Records that were scored.", status.records);
  single("alerts_total", "Records that scored over the threshold.", status.alerts);
  family("incidents_total", "Incidents that were opened.");
  for (const auto& [name, count] : status.incidents) sample(count, {{"class", name}});
  single("open_incidents", "Incidents that a further alert could join.", status.open_incidents);
  single("delivered_reports_total", "Reports that an output has taken.", status.delivered);
  single("undelivered_reports", "Reports that are waiting for an output.", status.undelivered);
  family("dropped_total", "What was dropped, skipped or cut short.");
  for (size_t i = 0; i < kLosses; ++i)
    sample(status.losses[i], {{"stage", std::string(LossKinds()[i].stage)},
                              {"cause", std::string(LossKinds()[i].cause)}});
  family("table_fill_ratio", "The share of each table that is in use.");
  for (const auto& [name, share] : status.fill) sample(share, {{"table", name}});
  single("lag_seconds", "How long the oldest unread input has waited.", status.lag_seconds);
  single("backlog", "Unread bytes of a log, datagrams or messages.", status.backlog);
  single("sensors", "Sensors whose hosts are remembered.", status.sensors);
  single("one_direction", "1 if a sensor has lately seen only one direction of its traffic.",
         status.sees_one_direction ? 1 : 0);
  single("estimated_energy_joules_total",
         "An estimate of the network's arithmetic, from counted operations. Nothing is measured.",
         status.joules);
  single("score_threshold", "A higher score is an alert.", status.threshold);
  if (status.drift)
    single("score_drift_ratio",
           "How far recent scores are from those of the model's benign records, from 0 to 1.",
           *status.drift);
  family("reloads_total", "Reloads of the model and the allow-list.");
  sample(status.reloads, {{"result", "done"}});
  sample(status.refused_reloads, {{"result", "refused"}});
  single("healthy", "1 if the source and all outputs work.", status.health_errors.empty() ? 1 : 0);
  return all;
}

}  // namespace

std::string ToPrometheus(const Status& status) {
  return prometheus::TextSerializer().Serialize(Families(status));
}

std::string ToHealthJson(const Status& status) {
  using Json = nlohmann::ordered_json;
  Json health = {{"healthy", status.health_errors.empty()},
                 {"troubles", Json::array()},
                 {"records", status.records},
                 {"incidents", WithPrintableNames(status.incidents)},
                 {"dropped", Json::object()},
                 {"table_fill", WithPrintableNames(status.fill)},
                 {"lag_seconds", status.lag_seconds},
                 {"estimated_energy_joules", status.joules},
                 {"score_drift", status.drift ? Json(*status.drift) : Json()}};
  for (const auto& [what, text] : status.health_errors)
    health["troubles"].push_back(Printable(text));
  for (size_t i = 0; i < kLosses; ++i) {
    if (status.losses[i] > 0)
      health["dropped"][std::string(LossKinds()[i].stage)][std::string(LossKinds()[i].cause)] =
          status.losses[i];
  }
  return health.dump(-1, ' ', /*ensure_ascii=*/true) + '\n';
}

}  // namespace neuropulse
