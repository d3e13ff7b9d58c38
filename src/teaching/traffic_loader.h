#pragma once

#include "base/records.h"
#include "neuropulse/learn.h"

namespace neuropulse {

// A sample of the labelled flows of Zeek and Argus logs. Throws Error unless there are benign ones
// and others.
Dataset LoadTraffic(const Input& input, const TrainOptions& options, InputSummary& summary);

}  // namespace neuropulse
