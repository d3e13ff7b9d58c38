#pragma once

#include "base/records.h"
#include "neuropulse/learn.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// The records of a lesson on traffic, with any new classes after the model's own. Throws Error if
// the options choose no flow.
Dataset LoadTrafficLesson(const ModelData& model, const Input& input, const LearnOptions& options);

}  // namespace neuropulse
