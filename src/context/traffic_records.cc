#include "context/traffic_records.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "context/features.h"
#include "context/sorter.h"
#include "neuropulse/error.h"
#include "traffic/flow_reader.h"

namespace neuropulse {

void ReadTraffic(const Input& input, FlowLabels* labels, const RecordSink& sink,
                 const ProgressCallback& progress) {
  HostContext context;
  std::vector<float> record(TrafficFeatures().size());
  Sorter sorter([&](Look&& look) {
    SettleDirection(look);
    Describe(context.Add(look), record);
    sink(std::move(look), record);
  });
  try {
    ReadLooks(input, labels, [&](Look&& look) { sorter.Add(std::move(look)); }, progress);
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
