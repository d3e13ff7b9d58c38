#include "outputs/lesson_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "outputs/report.h"
#include "outputs/text_table.h"

namespace neuropulse {
namespace {

std::string LessonEntry(const Lesson& lesson) {
  std::vector<std::string> items;
  for (const auto& [name, rows] : lesson.classes) {
    const bool is_new = std::ranges::count(lesson.new_classes, name) > 0;
    items.push_back(fmt::format("{} ({}{})", name, is_new ? "new, " : "", Count(rows)));
  }
  for (const auto& [name, rows] : lesson.relation_classes)
    items.push_back(fmt::format("{} for relations ({})", name, Count(rows)));
  if (lesson.new_categories > 0) {
    items.push_back(fmt::format("new categories ({})", Count(lesson.new_categories)));
  }
  return WrappedList(Printable(fmt::format("Lesson {} from {}, by {}{}", lesson.number,
                                           fmt::join(lesson.files, " and "), lesson.method,
                                           lesson.forced ? ", forced" : "")),
                     items);
}

std::string IncidentBudget(double budget) {
  return fmt::format("1 false incident in {} flows", Count(std::llround(1 / budget)));
}

std::string ChangeTable(const std::string& title, std::span<const ClassChange> changes) {
  std::vector<TextRow> rows = {{title, "rows", "recall before", "after", "alerts before", "after"}};
  for (const ClassChange& c : changes) {
    rows.push_back({c.name, Count(c.rows), Percent(c.recall.before), Percent(c.recall.after),
                    Percent(c.alert_rate.before), Percent(c.alert_rate.after)});
  }
  return TextTable(rows);
}

// Empty for a network that was not taught.
std::string LessonTables(const std::string& network, std::span<const ClassChange> taught,
                         std::span<const ClassChange> remembered) {
  if (taught.empty()) return "";
  return fmt::format("\n{}\n{}", ChangeTable("This lesson" + network, taught),
                     remembered.empty()
                         ? "The model has too few rows held out to check old classes.\n"
                         : ChangeTable("Held out earlier" + network, remembered));
}

}  // namespace

std::string LessonList(std::span<const Lesson> lessons) {
  if (lessons.empty()) return "";
  std::string text = "\n";
  if (lessons.front().number > 1) {
    text += fmt::format("Lessons before number {} are no longer listed.\n", lessons.front().number);
  }
  for (const Lesson& lesson : lessons) text += LessonEntry(lesson);
  return text;
}

std::string ToText(const LessonReport& report) {
  return LessonEntry(report.lesson) + LessonTables("", report.taught, report.remembered) +
         LessonTables(", relations", report.relations_taught, report.relations_remembered);
}

std::string ThresholdText(const ModelInfo& info) {
  const Calibration& calibration = info.calibration;
  const double budget = info.settings.alerts.false_alarms;
  if (info.is_traffic) {
    return fmt::format("A score over {:.2f} is an alert, and five open an incident. {}\n",
                       calibration.threshold,
                       calibration.benign_rows == 0
                           ? "To set that from benign traffic, run `calibrate`."
                           : fmt::format("It was set on {} benign flows, for {}.",
                                         Count(calibration.benign_rows), IncidentBudget(budget)));
  }
  const bool too_few = static_cast<double>(calibration.benign_rows + 1) * budget < 1;
  return fmt::format(
      "A score over {:.2f} is an alert, for {:g}% false alarms. Benign rows {}: {}.\n{}",
      calibration.threshold, 100 * budget, calibration.from_site ? "from the site" : "held out",
      Count(calibration.benign_rows),
      too_few ? "Those are too few for that budget; run `calibrate` on more.\n" : "");
}

std::string ToText(const CalibrationReport& report) {
  const char* things = report.is_traffic ? "flows" : "rows";
  std::string text =
      fmt::format("Calibrated on {} benign {} for {}.", Count(report.benign_rows), things,
                  report.is_traffic ? IncidentBudget(report.budget)
                                    : fmt::format("{:g}% false alarms", 100 * report.budget));
  if (report.attack_rows > 0)
    text += fmt::format(" Left out {} {} of other classes.", Count(report.attack_rows), things);
  const auto alarms = [&](double rate) {
    return report.is_traffic ? Count(std::llround(rate * static_cast<double>(report.benign_rows)))
                             : Percent(rate);
  };
  std::vector<TextRow> rows = {
      {"", "before", "after"},
      {report.is_traffic ? "Incidents in these flows" : "False alarms on these rows",
       alarms(report.false_alarm_rate.before), alarms(report.false_alarm_rate.after)}};
  const auto add_network = [&](const char* title, Change threshold,
                               std::span<const ClassChange> remembered) {
    rows.push_back(
        {title, fmt::format("{:.2f}", threshold.before), fmt::format("{:.2f}", threshold.after)});
    for (const ClassChange& c : remembered) {
      rows.push_back({fmt::format("Alerts on {} ({} held out)", c.name, Count(c.rows)),
                      Percent(c.alert_rate.before), Percent(c.alert_rate.after)});
    }
  };
  add_network("Threshold", report.threshold, report.remembered);
  if (report.relation_threshold)
    add_network("Threshold for relations", *report.relation_threshold, report.relations_remembered);
  return text + "\n\n" + TextTable(rows);
}

}  // namespace neuropulse
