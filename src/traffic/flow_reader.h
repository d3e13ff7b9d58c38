#pragma once

#include <string>

#include "neuropulse/flows.h"
#include "traffic/flow_labels.h"
#include "traffic/look.h"

namespace neuropulse {

// As ReadFlows, but gives every look at each flow. `labels` may be null.
void ReadLooks(const Input& input, FlowLabels* labels, const LookSink& sink,
               const ProgressCallback& progress);

}  // namespace neuropulse
