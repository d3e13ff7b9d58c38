#pragma once

#include "neuropulse/detect.h"
#include "neuropulse/learn.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Sets the lowest threshold at which the benign flows of `input` give no more incidents than the
// model's budget allows. Flows without a label count as benign. Throws Error if there are none.
CalibrationReport CalibrateOnTraffic(const Input& input, const RunOptions& options,
                                     ModelData& model);

}  // namespace neuropulse
