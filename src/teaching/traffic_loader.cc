#include "teaching/traffic_loader.h"

#include <algorithm>

#include "base/fail.h"
#include "incidents/classes.h"
#include "pipeline/pipeline.h"
#include "teaching/flow_sampler.h"

namespace neuropulse {
namespace {

// Keeps the classes that have rows, in their order.
void SetClasses(const std::vector<std::string>& names, Dataset& data, InputSummary& summary) {
  std::vector<size_t> rows(names.size());
  for (const uint16_t label : data.labels) ++rows[label];
  std::vector<uint16_t> ids(names.size());
  data.schema.classes.clear();
  for (size_t id = 0; id < names.size(); ++id) {
    if (rows[id] == 0 && id != kBenign) continue;
    ids[id] = data.schema.classes.size();
    data.schema.classes.push_back(names[id]);
    summary.classes.push_back({names[id], rows[id]});
  }
  for (uint16_t& label : data.labels) label = ids[label];
}

}  // namespace

Dataset LoadTraffic(const Input& input, const TrainOptions& options, InputSummary& summary) {
  Dataset data = TrafficDataset();
  for (const KnownClass& known : kKnownClasses) data.schema.classes.emplace_back(known.name);
  FlowLabels labels(data.schema.classes, input.benign);
  const auto read = [&](const Input& files) {
    FlowSampler sampler;
    TapPipeline(nullptr, files, &labels, {.progress = options.progress},
                [&](const Finding& finding, std::span<const float> record) {
                  const FlowUpdate& update = finding.update;
                  summary.flows += update.is_last ? 1 : 0;
                  summary.unlabelled_flows += update.is_last && update.label == kUnlabelled ? 1 : 0;
                  if (sampler.Takes(update, record, update.label))
                    data.Append(record, update.label);
                });
  };
  read(input);
  if (!options.private_files.empty()) {
    data.first_private = data.labels.size();
    Input others = input;
    others.files = options.private_files;
    read(others);
  }
  labels.Require(NameOf(input), "");
  SetClasses(labels.Names(), data, summary);
  if (summary.classes[kBenign].rows == 0)
    Fail(
        "{}: no flow is labelled benign; if the log calls it something else, name that with "
        "--benign",
        NameOf(input));
  if (summary.classes.size() < 2)
    Fail("{}: training needs an attack of more than three flows, beside the benign ones",
         NameOf(input));
  return data;
}

}  // namespace neuropulse
