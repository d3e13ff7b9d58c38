#pragma once

#include "base/records.h"
#include "model/model_data.h"
#include "neuropulse/learn.h"

namespace neuropulse {

// The records of a lesson on traffic, with any new classes after the model's own. Throws Error if
// the options choose no flow.
Dataset LoadTrafficLesson(const ModelData& model, const Input& input, const LearnOptions& options);

}  // namespace neuropulse
