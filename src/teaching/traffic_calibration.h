#pragma once

#include "neuropulse/learn.h"
#include "relations/relation_judge.h"

namespace neuropulse {

// Sets the lowest thresholds at which the benign flows of `input` give no more incidents, from both
// networks, than the model's budget allows. Flows without a label count as benign. Throws Error if
// there are none. `relations` may be null.
CalibrationReport CalibrateOnTraffic(const Input& input, const CalibrateOptions& options,
                                     ModelData& model, RelationModel* relations);

}  // namespace neuropulse
