#include <deque>
#include <utility>

#include "names/name_join.h"
#include "neuropulse/flows.h"
#include "neuropulse/incidents.h"
#include "sources/flow_reader.h"

namespace neuropulse {

void ReadFlows(const Input& input, const FlowSink& sink, const ProgressCallback& progress) {
  // A logged flow waits for the events that other logs have for it. The meter's come first.
  constexpr size_t kMostWaiting = 65'536;
  NameBudget budget(NameBudget::ShareOf(kDefaultMemory));
  NameJoin names(budget);
  std::deque<FlowUpdate> waiting;
  const auto release = [&](size_t most_left) {
    for (; waiting.size() > most_left; waiting.pop_front()) {
      names.Name(waiting.front());
      sink(waiting.front().flow);
    }
  };
  const auto take = [&](FlowUpdate&& update) {
    if (update.origin == Origin::kEvent) return names.Add(std::move(update));
    if (!update.is_last) return;
    const bool may_pass = waiting.empty() && update.origin == Origin::kMeter;
    waiting.push_back(std::move(update));
    release(may_pass ? 0 : kMostWaiting);
  };
  try {
    ReadUpdates(input, take, {progress});
  } catch (const UnreadableInput&) {
    release(0);
    throw;
  }
  release(0);
  if (input.warn && names.evicted() > 0) input.warn(NamesEvictedText(names.evicted()));
}

}  // namespace neuropulse
