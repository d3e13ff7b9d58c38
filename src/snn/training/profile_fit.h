#pragma once

#include "snn/model/model_data.h"

namespace neuropulse {

// Adds benign records to the model's profile, which keeps its number of prototypes. What the
// profile held is merged, never dropped, so it needs none of the earlier records.
void AddToProfile(const Examples& benign, ModelData& model);

}  // namespace neuropulse
