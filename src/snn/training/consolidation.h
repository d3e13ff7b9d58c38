// What a finished task adds to the importance of each weight.
#pragma once

#include "base/random.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// What was gathered while the task was trained. Each is laid out as the weights are.
struct TaskTrace {
  Floats first_weights;
  Floats coactivity;  // Eq. 14
  Floats path;        // See Optimizer::path().
};

// `rows` are the task's training rows, and `model` has its final weights.
void Consolidate(const TaskTrace& trace, const Examples& rows, Random& random, ModelData& model);

}  // namespace neuropulse
