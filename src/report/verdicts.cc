#include "report/verdicts.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "io/text.h"
#include "report/text_table.h"

namespace neuropulse {

VerdictCsv::VerdictCsv(std::span<const std::string> classes) {
  for (const std::string& name : classes) cells_.push_back(CsvCell(name));
}

std::string_view VerdictCsv::Lines(std::span<const Verdict> verdicts) {
  text_ = rows_ == 0 ? "row,class,score,alert\n" : "";
  for (const Verdict& verdict : verdicts) {
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{},{},{},{}\n"), ++rows_,
                   cells_[verdict.class_id], verdict.score, verdict.alert ? 1 : 0);
  }
  return text_;
}

VerdictSummary::VerdictSummary(std::span<const std::string> classes) {
  for (const std::string& name : classes) groups_.push_back({name, 0, {}});
}

void VerdictSummary::Add(std::span<const Verdict> verdicts) {
  constexpr size_t kExamples = 5;
  for (const Verdict& verdict : verdicts) {
    ++rows_;
    if (!verdict.alert) continue;
    Group& group = groups_[verdict.class_id];
    ++group.alerts;
    std::vector<Example>& best = group.strongest;
    best.insert(std::ranges::upper_bound(best, verdict.score, std::greater(), &Example::score),
                {verdict.score, rows_});
    if (best.size() > kExamples) best.pop_back();
  }
}

std::string VerdictSummary::Text() const {
  std::vector<Group> groups = groups_;
  std::erase_if(groups, [](const Group& group) { return group.alerts == 0; });
  std::ranges::stable_sort(groups, std::greater(), &Group::alerts);
  const auto share = [&](size_t count) {
    return Percent(static_cast<double>(count) / static_cast<double>(rows_));
  };
  std::vector<TextRow> table = {{"class", "alerts", "of records", "most suspicious rows"}};
  size_t alerts = 0;
  for (const Group& group : groups) {
    std::vector<size_t> rows;
    for (const Example& example : group.strongest) rows.push_back(example.row);
    table.push_back({group.name, Count(group.alerts), share(group.alerts),
                     fmt::format("{}", fmt::join(rows, " "))});
    alerts += group.alerts;
  }
  if (alerts == 0) return fmt::format("Records: {}. No alerts.\n", Count(rows_));
  return fmt::format("Records: {}. Alerts: {} ({}).\n\n{}", Count(rows_), Count(alerts),
                     share(alerts), TextTable(table));
}

}  // namespace neuropulse
