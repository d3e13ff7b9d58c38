#include "report/lesson_text.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "neuropulse/report.h"
#include "report/text_table.h"

namespace neuropulse {
namespace {

std::string LessonEntry(const Lesson& lesson) {
  std::vector<std::string> items;
  for (const auto& [name, rows] : lesson.classes) {
    const bool is_new = std::ranges::count(lesson.new_classes, name) > 0;
    items.push_back(fmt::format("{} ({}{})", name, is_new ? "new, " : "", Count(rows)));
  }
  if (lesson.new_categories > 0) {
    items.push_back(fmt::format("new categories ({})", Count(lesson.new_categories)));
  }
  return WrappedList(Printable(fmt::format("Lesson {} from {}, by {}{}", lesson.number,
                                           fmt::join(lesson.files, " and "), lesson.method,
                                           lesson.forced ? ", forced" : "")),
                     items);
}

std::string ChangeTable(const std::string& title, std::span<const ClassChange> changes) {
  std::vector<TextRow> rows = {{title, "rows", "recall before", "after", "alerts before", "after"}};
  for (const ClassChange& c : changes) {
    rows.push_back({c.name, Count(c.rows), Percent(c.recall.before), Percent(c.recall.after),
                    Percent(c.alert_rate.before), Percent(c.alert_rate.after)});
  }
  return TextTable(rows);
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
  return fmt::format(
      "{}\n{}\n{}", LessonEntry(report.lesson), ChangeTable("This lesson", report.taught),
      report.remembered.empty() ? "The model has too few rows held out to check old classes.\n"
                                : ChangeTable("Held out earlier", report.remembered));
}

std::string ToText(const Calibration& calibration, double budget) {
  const bool too_few = static_cast<double>(calibration.benign_rows + 1) * budget < 1;
  return fmt::format(
      "A score over {:.2f} is an alert, for {:g}% false alarms. Benign rows {}: {}.\n{}",
      calibration.threshold, 100 * budget, calibration.from_site ? "from the site" : "held out",
      Count(calibration.benign_rows),
      too_few ? "Those are too few for that budget; run `calibrate` on more.\n" : "");
}

std::string ToText(const CalibrationReport& report) {
  std::string text = fmt::format("Calibrated on {} benign rows for {:g}% false alarms.",
                                 Count(report.benign_rows), 100 * report.budget);
  if (report.attack_rows > 0) {
    text += fmt::format(" Left out {} rows of other classes.", Count(report.attack_rows));
  }
  std::vector<TextRow> rows = {
      {"", "before", "after"},
      {"Threshold", fmt::format("{:.2f}", report.threshold.before),
       fmt::format("{:.2f}", report.threshold.after)},
      {"False alarms on these rows", Percent(report.false_alarm_rate.before),
       Percent(report.false_alarm_rate.after)}};
  for (const ClassChange& c : report.remembered) {
    rows.push_back({fmt::format("Alerts on {} ({} held out)", c.name, Count(c.rows)),
                    Percent(c.alert_rate.before), Percent(c.alert_rate.after)});
  }
  return text + "\n\n" + TextTable(rows);
}

}  // namespace neuropulse
