// The part of the model file that alerts and later learning need. Its size depends only on the
// settings and the schema.
#pragma once

#include "io/safetensors.h"
#include "snn/model/model_data.h"

namespace neuropulse {

void WriteState(const ModelData& model, Safetensors& file);

// `model` has its settings, schema and encoder. Throws Error.
void ReadState(const Safetensors& file, ModelData& model);

}  // namespace neuropulse
