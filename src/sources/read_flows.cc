#include "neuropulse/flows.h"
#include "sources/flow_reader.h"

namespace neuropulse {

void ReadFlows(const Input& input, const FlowSink& sink, const ProgressCallback& progress) {
  const auto when_ended = [&](FlowUpdate&& update) {
    if (update.is_last && update.origin != Origin::kEvent) sink(update.flow);
  };
  ReadUpdates(input, when_ended, {progress});
}

}  // namespace neuropulse
