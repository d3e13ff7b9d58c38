// A model's outputs for encoded records in memory, on several threads.
#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "neuropulse/detect.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// [examples, classes]
MatrixBuffer Logits(const ModelData& model, const Examples& examples, ThreadPool& pool,
                    EngineKind kind = EngineKind::kFast);

// `logits` are those of `examples`.
std::vector<Evidence> Observe(const ModelData& model, const Examples& examples, ConstMatrix logits);
std::vector<Evidence> Observe(const ModelData& model, const Examples& examples, ThreadPool& pool);

}  // namespace neuropulse
