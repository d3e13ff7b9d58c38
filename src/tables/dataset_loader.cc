#include "tables/dataset_loader.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "tables/column_builder.h"
#include "tables/identifiers.h"
#include "tables/labels.h"
#include "tables/leaks.h"
#include "tables/table_sequence.h"

namespace neuropulse {
namespace {

// A column that may become a feature.
struct Candidate {
  size_t position;  // In the first file.
  ColumnBuilder builder;
};

std::vector<Candidate> PlanColumns(const Table& table, size_t label, const ColumnOptions& options,
                                   InputSummary& summary) {
  const std::vector<size_t> ignored = table.FindAll(options.ignore, "--ignore");
  const std::vector<size_t> numeric = table.FindAll(options.numeric, "--numeric");
  const std::vector<size_t> categorical = table.FindAll(options.categorical, "--categorical");
  summary = {.layout = std::string(table.layout().name), .columns = {}, .classes = {}};
  std::vector<Candidate> candidates;
  for (const Column& column : table.header().columns) {
    const size_t position = summary.columns.size();
    const auto among = [&](const auto& list) { return std::ranges::count(list, position) > 0; };
    ColumnUse& use = summary.columns.emplace_back(ColumnUse{column.name, ColumnUse::kLeftOut, ""});
    if (position == label) {
      use.role = ColumnUse::kLabel;
      continue;
    }
    if (!among(numeric) && !among(categorical)) {
      use.reason = IdentifierByName(column.name, table.layout());
    }
    if (among(ignored)) use.reason = "ignored";
    if (!use.reason.empty()) continue;
    ColumnBuilder::Type type = ColumnBuilder::kInferred;
    if (column.nominal) type = ColumnBuilder::kNominal;
    if (among(categorical)) type = ColumnBuilder::kCategorical;
    if (among(numeric)) type = ColumnBuilder::kNumeric;
    candidates.push_back({position, ColumnBuilder(type)});
  }
  return candidates;
}

// Benign first, then by name, so that the order of the rows does not matter.
void SortClasses(const std::vector<std::string>& names, Dataset& data) {
  std::vector<uint16_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order.begin() + 1, order.end(), {},
                    [&](uint16_t id) { return LabelKey(names[id]); });
  std::vector<uint16_t> new_id(names.size());
  for (const uint16_t id : order) {
    new_id[id] = static_cast<uint16_t>(data.schema.classes.size());
    data.schema.classes.push_back(names[id]);
  }
  for (uint16_t& label : data.labels) label = new_id[label];
}

std::vector<ClassCount> CountClasses(const Dataset& data) {
  std::vector<ClassCount> counts;
  for (const std::string& name : data.schema.classes) counts.push_back({name, 0});
  for (const uint16_t label : data.labels) ++counts[label].rows;
  return counts;
}

void CheckClasses(const std::vector<std::string>& names, const std::string& where,
                  const std::string& benign) {
  if (names.size() == 1 && names[kBenign].empty()) Fail("{}: there are no rows of data", where);
  if (names[kBenign].empty()) {
    Fail("{}: no class is called {}, so name the benign one with --benign; the classes are {}",
         where, benign.empty() ? "normal, benign or 0" : Quoted(benign),
         ShortList({names.begin() + 1, names.end()}));
  }
  if (names.size() == 1) {
    Fail("{}: every row has the class {}, and training needs two classes", where, Quoted(names[0]));
  }
}

}  // namespace

Dataset LoadTables(const Input& input, const ColumnOptions& options, InputSummary& summary,
                   const ProgressCallback& progress) {
  Dataset data;
  Labels labels({}, input.benign);
  std::vector<Candidate> candidates;
  std::vector<std::string> names;
  std::vector<size_t> columns;
  bool first = true;
  TableSequence tables(input, progress, [&](const Table& table) {
    constexpr std::string_view kTraining = "training on several files";
    size_t label = 0;
    if (!std::exchange(first, false)) {
      label = table.FindAll({data.schema.label}, kTraining)[0];
    } else {
      label = FindLabelColumn(table, input.label);
      data.schema.label = table.header().columns[label].name;
      candidates = PlanColumns(table, label, options, summary);
      for (const Candidate& c : candidates) names.push_back(summary.columns[c.position].name);
    }
    columns = table.FindAll(names, kTraining);
    labels.Start(table, label);
  });
  while (Table* table = tables.Next()) {
    for (size_t i = 0; i < columns.size(); ++i) candidates[i].builder.Add(*table, columns[i]);
    data.labels.push_back(labels.Read(*table));
  }

  CheckClasses(labels.Names(), tables.name(), input.benign);
  SortClasses(labels.Names(), data);
  summary.classes = CountClasses(data);
  for (Candidate& candidate : candidates) {
    ColumnUse& use = summary.columns[candidate.position];
    Feature feature{.name = use.name, .categories = {}};
    std::deque<float> values;
    use.reason = candidate.builder.Finish(feature, values);
    if (use.reason.empty() && !candidate.builder.forced()) {
      const Leak leak = FindLeak(feature, values, data);
      if (leak == Leak::kCertain) use.reason = kGivesAnswerAway;
      if (leak == Leak::kSuspected) {
        tables.Warn(
            fmt::format("column {} alone tells every attack from every benign row; if it is a "
                        "copy of the label, leave it out with --ignore",
                        Quoted(use.name)));
      }
    }
    if (!use.reason.empty()) continue;
    use.role = feature.categorical ? ColumnUse::kCategorical : ColumnUse::kNumeric;
    data.schema.features.push_back(std::move(feature));
    data.columns.push_back(std::move(values));
  }
  if (data.columns.empty()) {
    Fail("{}: no column is left to learn from; name some in --numeric or --categorical",
         tables.name());
  }
  return data;
}

}  // namespace neuropulse
