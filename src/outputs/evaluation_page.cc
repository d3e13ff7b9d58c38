#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/records.h"
#include "incidents/wording.h"
#include "outputs/page.h"
#include "outputs/report.h"
#include "outputs/roc_chart.h"
#include "outputs/text_table.h"
#include "outputs/work_text.h"

namespace neuropulse {
namespace {

std::string ShareCell(std::optional<double> share) {
  return NumberCell(share.value_or(-1), Percent(share));
}
std::string CountCell(double count) { return NumberCell(count, Count(std::llround(count))); }

std::string BarCell(double share) {
  return fmt::format(R"(<td class="bar scan"><div style="width: {:.1f}%"></div>)", 100 * share);
}

std::string ConfusionPart(const Evaluation& evaluation) {
  std::string html =
      R"(<h2>Confusion matrix</h2><div class="wide"><table class="heat snug" id="confusion"><tr><th>True \ predicted)";
  for (size_t id = 0; id < evaluation.known_classes; ++id)
    html += R"(<th class="number">)" + Html(evaluation.classes[id].name);
  for (size_t id = 0; id < evaluation.classes.size(); ++id) {
    const ClassMetrics& own = evaluation.classes[id];
    html += "\n<tr><th>" + Html(own.name);
    for (size_t other = 0; other < evaluation.known_classes; ++other) {
      const size_t count = evaluation.confusion[id][other];
      const double share =
          static_cast<double>(count) / static_cast<double>(std::max<size_t>(own.rows, 1));
      html += count == 0 ? R"(<td class="soft">0)"
                         : fmt::format(R"(<td class="{}" style="--share: {:.3f}" title="{}">{})",
                                       id == other ? "scan" : "flood", share, Percent(share),
                                       Count(count));
    }
  }
  return html + "</table></div>\n" + Note("The shade is a cell's share of its row.");
}

std::string RocPart(const Evaluation& evaluation) {
  const auto row = [](std::string_view name, std::string_view hue, const BinaryMetrics& m) {
    return fmt::format(R"(<tr class="{}"><td class="name">{})", hue, name) + ShareCell(m.accuracy) +
           ShareCell(m.detection_rate) + ShareCell(m.false_alarm_rate) +
           NumberCell(m.auc.value_or(-1), m.auc ? fmt::format("{:.4f}", *m.auc) : "n/a") + '\n';
  };
  const std::string html =
      "<h2>Attack or benign</h2>\n" +
      SortableTable("binary", 1, {"Flagged", "Accuracy", "Attacks detected", "False alarms", "AUC"},
                    row("by class", "scan", evaluation.by_class) +
                        row("by alert", "flood", evaluation.by_alert));
  if (evaluation.by_class.roc.empty())
    return html + Note("A ROC curve needs both benign rows and attacks.");
  return fmt::format(R"({}<div class="halves"><figure>{}</figure><figure>{}</figure></div>{})",
                     html, RocSvg(evaluation, RocAxis::kLinear),
                     RocSvg(evaluation, RocAxis::kLogarithmic),
                     Note("ROC curves of the classifier's odds of an attack, and of the alert "
                          "score. The dots are the figures of the table."));
}

std::string ClassPart(const Evaluation& evaluation) {
  std::string rows;
  for (size_t id = 0; id < evaluation.classes.size(); ++id) {
    const ClassMetrics& c = evaluation.classes[id];
    const char* remark = id == kBenign                   ? " (benign)"
                         : id < evaluation.known_classes ? ""
                                                         : " (not in the model)";
    rows += "<tr><td>" + Html(c.name) + remark + CountCell(static_cast<double>(c.rows)) +
            ShareCell(c.alert_rate) + ShareCell(c.precision) + ShareCell(c.recall) +
            NumberCell(c.f1, fmt::format("{:.3f}", c.f1)) + BarCell(c.f1) + '\n';
  }
  return "<h2>Classes</h2>\n" +
         SortableTable("classes", 1, {"Class", "Rows", "Alerts", "Precision", "Recall", "F1", ""},
                       rows);
}

std::string FiringPart(const Workload& workload) {
  const auto records = static_cast<double>(workload.records);
  std::string rows;
  for (const auto& [name, total] : workload.modules) {
    if (total.neuron_updates == 0) continue;
    const double rate = total.spikes / total.neuron_updates;
    rows += "<tr><td>" + name + CountCell(total.spikes / records) +
            CountCell(total.neuron_updates / records) + ShareCell(rate) + BarCell(rate) + '\n';
  }
  std::string note =
      "Means for one record, over the steps that ran. Of the encoder, only the neurons that a "
      "record drives are counted.";
  for (const auto& [steps, left] : workload.exits)
    note += fmt::format(" {} of the records left after {}.",
                        Percent(static_cast<double>(left) / records), Counted(steps, "step"));
  return "<h2>Firing rates</h2>\n" +
         SortableTable("rates", 1, {"Layer", "Spikes", "Neuron updates", "Rate", ""}, rows) +
         Note(note);
}

std::string EnergyPart(const Workload& workload, const EnergyOptions& energy) {
  std::vector<std::string> headings = {"For one record", "Additions", "Products"};
  std::string power = fmt::format("<tr><td>At {:g} records/s<td><td>", energy.records_per_second);
  std::string notes = Note(kEnergyNote);
  for (const Hardware& hardware : energy.hardware) {
    headings.push_back(hardware.name);
    const double watts = Joules(workload.PerRecord(), hardware) * energy.records_per_second;
    power += NumberCell(watts, WithPrefix(watts, "W"));
    if (!hardware.leaves_out.empty())
      notes += Note(fmt::format("{} also leaves out {}.", hardware.name, hardware.leaves_out));
  }
  const auto row = [&](const std::string& name, const Operations& mean) {
    std::string html =
        "<tr><td>" + name + CountCell(mean.effective_acs) + CountCell(mean.effective_macs);
    for (const Hardware& hardware : energy.hardware)
      html += NumberCell(Joules(mean, hardware), WithPrefix(Joules(mean, hardware), "J"));
    return html + '\n';
  };
  std::string rows;
  for (const auto& [name, total] : workload.modules)
    rows += row(name, total / static_cast<double>(workload.records));
  return "<h2>Estimated energy</h2>\n" +
         SortableTable("energy", 1, headings,
                       rows + "<tfoot>" + row("All", workload.PerRecord()) + power) +
         notes;
}

}  // namespace

std::string ToHtml(const Evaluation& evaluation, const std::vector<std::string>& files,
                   const EnergyOptions& energy) {
  std::string body = fmt::format("{}<p id=\"overview\">{}: accuracy {}, macro-F1 {:.3f}.</p>\n",
                                 FileLine(files), Counted(evaluation.rows, "row"),
                                 Percent(evaluation.accuracy), evaluation.macro_f1);
  body += ClassPart(evaluation) + ConfusionPart(evaluation) + RocPart(evaluation);
  body +=
      evaluation.workload.records > 0
          ? FiringPart(evaluation.workload) + EnergyPart(evaluation.workload, energy)
          : Note("The float engine counts nothing, so there are no firing rates and no energy.");
  return Page("NeuroPulse evaluation report", body);
}

}  // namespace neuropulse
