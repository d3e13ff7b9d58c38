#pragma once

#include "snn/model/model_data.h"

namespace neuropulse {

// `old` with room for the classes and categories that `schema` has after its own. A new category
// starts with the weights of "other", and a new class with none.
ModelData Grow(const ModelData& old, const Schema& schema);

}  // namespace neuropulse
