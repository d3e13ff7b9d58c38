#include "pipeline/traffic_records.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "features/features.h"
#include "neuropulse/error.h"
#include "pipeline/reorder_buffer.h"
#include "sources/flow_reader.h"

namespace neuropulse {

void ReadTraffic(const Input& input, FlowLabels* labels, const RecordSink& sink,
                 const ProgressCallback& progress) {
  HostContext context;
  std::vector<float> record(TrafficFeatures().size());
  ReorderBuffer sorter([&](FlowUpdate&& update) {
    SettleDirection(update);
    ExtractFeatures(context.Add(update), record);
    sink(std::move(update), record);
  });
  try {
    ReadUpdates(
        input, labels, [&](FlowUpdate&& update) { sorter.Add(std::move(update)); }, progress);
  } catch (const Error&) {
    sorter.Flush();  // It is empty if the sink has thrown.
    throw;
  }
  sorter.Flush();
  if (context.shed() > 0 && input.warn) {
    input.warn(
        fmt::format("the tables of hosts were full, so {} of their least active entries were shed",
                    context.shed()));
  }
}

std::string NameOf(const Input& input) {
  if (input.files.empty()) return "the input";
  const std::string first = input.files[0] == "-" ? "standard input" : input.files[0];
  return input.files.size() == 1 ? first
                                 : fmt::format("{} and {} more", first, input.files.size() - 1);
}

}  // namespace neuropulse
