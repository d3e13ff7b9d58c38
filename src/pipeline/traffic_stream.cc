#include "pipeline/traffic_stream.h"

#include <utility>
#include <vector>

#include "base/fail.h"

namespace neuropulse {

void ScoreTraffic(const ModelData& model, const Input& input, FlowLabels* labels,
                  const RunOptions& options, const ScoredUpdateSink& sink, Workload* workload) {
  if (model.schema.input == kTableInput)
    Fail("this model was trained on a table, so it cannot score traffic");
  std::vector<Workload> parts;
  BatchScorer scorer(model, options, sink);
  if (workload != nullptr) scorer.CountInto(parts);
  try {
    ReadTraffic(
        input, labels,
        [&](FlowUpdate&& update, auto record) { scorer.Add(std::move(update), record); },
        options.progress);
  } catch (const Error&) {
    scorer.Flush();  // It is empty if the sink has thrown.
    throw;
  }
  scorer.Flush();
  for (const Workload& part : parts) *workload += part;
}

}  // namespace neuropulse
