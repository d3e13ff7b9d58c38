#include "outputs/verdicts.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "io/output_file.h"
#include "io/text.h"
#include "outputs/text_table.h"

namespace neuropulse {
std::string Phrase(const Reason& reason) {
  return fmt::format("{} is {} (usually {}{})", reason.feature, reason.value, reason.usual,
                     reason.is_usual ? "; typically " + reason.typical : "");
}

VerdictCsv::VerdictCsv(std::span<const std::string> classes, Alerts alerts)
    : with_reasons_(alerts == Alerts::kExplained) {
  for (const std::string& name : classes) cells_.push_back(CsvCell(name));
}

std::string_view VerdictCsv::Lines(const Scored& scored) {
  text_.clear();
  if (rows_ == 0) text_ = fmt::format("row,class,score,alert{}\n", with_reasons_ ? ",reasons" : "");
  for (size_t i = 0; i < scored.verdicts.size(); ++i) {
    const Verdict& verdict = scored.verdicts[i];
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{},{},{},{}"), ++rows_,
                   cells_[verdict.class_id], verdict.score, verdict.alert ? 1 : 0);
    if (with_reasons_) {
      std::vector<std::string> phrases;
      std::ranges::transform(scored.reasons[i], std::back_inserter(phrases), Phrase);
      text_ += ',' + CsvCell(fmt::format("{}", fmt::join(phrases, " | ")));
    }
    text_ += '\n';
  }
  return text_;
}

VerdictSummary::VerdictSummary(std::span<const std::string> classes) {
  for (const std::string& name : classes) groups_.push_back({name, 0, {}});
  const bool taken = std::ranges::count(classes.subspan(1), "unknown", Folded) > 0;
  groups_[kBenign].name = taken ? "unknown (of no class)" : "unknown";
}

void VerdictSummary::Add(const Scored& scored) {
  constexpr size_t kExamples = 5;
  for (size_t i = 0; i < scored.verdicts.size(); ++i) {
    const Verdict& verdict = scored.verdicts[i];
    ++rows_;
    if (!verdict.alert) continue;
    Group& group = groups_[verdict.class_id];
    ++group.alerts;
    std::vector<Example>& best = group.strongest;
    if (best.size() == kExamples && verdict.score <= best.back().score) continue;
    const std::span<const float> record = scored.records[i];
    best.insert(std::ranges::upper_bound(best, verdict.score, std::greater(), &Example::score),
                {verdict.score, rows_, {record.begin(), record.end()}});
    if (best.size() > kExamples) best.pop_back();
  }
}

std::string VerdictSummary::Text(const Explain& explain) const {
  std::vector<Group> groups = groups_;
  std::erase_if(groups, [](const Group& group) { return group.alerts == 0; });
  std::ranges::stable_sort(groups, std::greater(), &Group::alerts);
  const auto share = [&](size_t count) {
    return Percent(static_cast<double>(count) / static_cast<double>(rows_));
  };
  std::vector<TextRow> table = {{"class", "alerts", "of records", "most suspicious rows"}};
  size_t alerts = 0;
  std::string reasons;
  for (const Group& group : groups) {
    std::vector<size_t> rows;
    for (const Example& example : group.strongest) rows.push_back(example.row);
    table.push_back({group.name, Count(group.alerts), share(group.alerts),
                     fmt::format("{}", fmt::join(rows, " "))});
    alerts += group.alerts;
    const Example& first = group.strongest.front();
    reasons += fmt::format("\nRow {} ({}, score {:.1f}):\n", first.row, Printable(group.name),
                           first.score);
    for (const Reason& reason : explain(first.record))
      reasons += "  " + Printable(Phrase(reason)) + '\n';
  }
  if (alerts == 0) return fmt::format("Records: {}. No alerts.\n", Count(rows_));
  return fmt::format("Records: {}. Alerts: {} ({}).\n\n{}{}", Count(rows_), Count(alerts),
                     share(alerts), TextTable(table), reasons);
}

}  // namespace neuropulse
