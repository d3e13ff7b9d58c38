// What one update of a flow adds to a relation.
#pragma once

#include <functional>

#include "features/flow_summary.h"
#include "relations/relation_entries.h"

namespace neuropulse {

// Whether the flow's responder is the one that calls. A server's half of a connection looks like
// an act of its own to the flow network, and here it is a call of the unseen client.
bool CallerIsResponder(const FlowUpdate& update);

// Calls `visit` for those that are new to the update.
void ForEachCall(const FlowUpdate& update, const FlowSummary& summary,
                 const std::function<void(const Call&)>& visit);

Volume VolumeOf(const FlowEnd& caller, const FlowEnd& called);

// Adds the update's totals, signs and fingerprint.
void AddFlow(const FlowUpdate& update, const FlowSummary& summary, RelationEntry& relation);

}  // namespace neuropulse
