#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <utility>

#include "features/features.h"
#include "net/zeek_terms.h"
#include "outputs/report.h"
#include "pipeline/pipeline.h"
#include "teaching/flow_sampler.h"

namespace neuropulse {

FlowCsv::FlowCsv(const Model& model) {
  for (const std::string& name : model.Info().classes) classes_.push_back(CsvCell(name));
}

std::string_view FlowCsv::Header() {
  if (std::exchange(has_header_, true)) return "";
  return "row,class,score,alert,ts,uid,id.orig_h,id.orig_p,id.resp_h,id.resp_p,proto,community_"
         "id,service,server_name\n";
}

std::string FlowCsv::Line(const Flow& flow, const Verdict& verdict) {
  return fmt::format(FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n"), ++rows_,
                     classes_[verdict.class_id], verdict.score, verdict.alert ? 1 : 0,
                     SecondsText(flow.start), flow.uid, flow.originator.address.ToString(),
                     flow.originator.port, flow.responder.address.ToString(), flow.responder.port,
                     TransportName(flow.protocol), CommunityId(flow), CsvCell(flow.service),
                     CsvCell(flow.server_name));
}

void WriteFeatures(const Input& input, OutputFile& file, const ProgressCallback& progress) {
  const Schema schema = TrafficDataset().schema;
  std::string line = "ts,source,target,is_last,label,is_sampled";
  for (const Feature& feature : schema.features) line += ',' + feature.name;
  line += '\n';
  FlowLabels labels(schema.classes, input.benign);
  FlowSampler sampler;
  std::vector<std::string> names;
  const auto write = [&](const Finding& finding, std::span<const float> record) {
    const FlowUpdate& update = finding.update;
    if (update.label != kUnlabelled && update.label >= names.size()) names = labels.Names();
    const auto out = std::back_inserter(line);
    fmt::format_to(out, FMT_COMPILE("{},{},{},{:d},{},{:d}"), SecondsText(update.time()),
                   update.source().address.ToString(), update.target().address.ToString(),
                   update.is_last, update.label == kUnlabelled ? "" : CsvCell(names[update.label]),
                   sampler.Takes(update, record, update.label));
    for (size_t i = 0; i < record.size(); ++i)
      (line += ',') += CsvCell(schema.features[i], record[i]);
    file.Write(line += '\n');
    line.clear();
  };
  TapPipeline(nullptr, input, &labels, {.progress = progress}, write);
  file.Write(line);  // The header, if there were no flows.
  file.Commit();
}

}  // namespace neuropulse
