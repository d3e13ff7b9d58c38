#pragma once

#include <string>

#include "net/flow_update.h"
#include "neuropulse/flows.h"
#include "sources/flow_labels.h"

namespace neuropulse {

// As ReadFlows, but gives every update at each flow. `labels` may be null.
void ReadUpdates(const Input& input, FlowLabels* labels, const UpdateSink& sink,
                 const ProgressCallback& progress);

}  // namespace neuropulse
