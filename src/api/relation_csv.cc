#include <fmt/format.h>

#include <iterator>

#include "io/text.h"
#include "net/zeek_terms.h"
#include "outputs/report.h"
#include "pipeline/pipeline.h"
#include "relations/relation_features.h"
#include "sources/flow_labels.h"

namespace neuropulse {
namespace {

constexpr size_t kLastCalls = 8;

std::string NumberCell(float value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string RelationHeader() {
  std::string line = "ts,id,source,target,name,address,label,is_last";
  for (const Feature& feature : RelationColumns()) line += ',' + feature.name;
  for (size_t back = 0; back < kLastCalls; ++back)
    line += fmt::format(",gap_{0},sent_{0}", back + 1);
  return line + '\n';
}

std::string RelationLine(const RelationFinding& finding, const CallHistory& calls,
                         std::string_view label, bool is_last) {
  const Relation& relation = finding.relation;
  std::string line =
      fmt::format("{},{:016x},{},{},{},{},{},{:d}", SecondsText(relation.last), finding.id,
                  relation.source.ToString(), CsvCell(relation.target), CsvCell(relation.name),
                  relation.addresses.front().ToString(), CsvCell(label), is_last);
  for (size_t i = 0; i < finding.features.size(); ++i)
    (line += ',') += CsvCell(RelationColumns()[i], finding.features[i]);
  for (size_t back = 0; back < kLastCalls; ++back)
    line += fmt::format(",{},{}", NumberCell(calls.Gap(back)), NumberCell(calls.Sent(back)));
  return line + '\n';
}

}  // namespace

void WriteRelationFeatures(const Model& model, const Input& input,
                           const RelationFeatureOptions& options, OutputFile& file) {
  FlowLabels labels(model.data().schema.classes, input.benign);
  std::vector<std::string> names;
  const auto write = [&](const FlowUpdate& update, const RelationFinding& finding,
                         const RelationContext& around) {
    if (update.label != kUnlabelled && update.label >= names.size()) names = labels.Names();
    file.Write(RelationLine(finding, around.history.calls,
                            update.label == kUnlabelled ? "" : names[update.label], false));
  };
  std::optional<NameKnowledge> learned;
  PipelineOptions tapped;
  tapped.home = options.home;
  tapped.on_relation = write;
  Pipeline pipeline(std::move(tapped));
  pipeline.SetNames(options.names.empty()
                        ? model.relations()->names
                        : learned.emplace(NameKnowledge::Learn(NameLists::Read(options.names))));
  file.Write(RelationHeader());
  Sensor& sensor = pipeline.Open("");
  pipeline.Read(sensor, input, {options.progress, &labels});
  sensor.relations.ForEach([&](const RelationEntry& relation) {
    if (!CanBeJudged(relation)) return;
    file.Write(RelationLine(pipeline.Judge(sensor, relation),
                            sensor.relations.ContextOf(relation).history.calls, "", true));
  });
  file.Commit();
}

}  // namespace neuropulse
