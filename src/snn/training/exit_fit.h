#pragma once

#include "base/random.h"
#include "base/thread_pool.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Makes the exits imitate the present weights, on the replay memory and on blends of its records.
// No label takes part. Whatever changes the weights must call this before it sets a threshold.
void FitExits(Random& random, ThreadPool& pool, ModelData& model);

}  // namespace neuropulse
