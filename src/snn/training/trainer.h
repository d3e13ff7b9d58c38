#pragma once

#include "base/records.h"
#include "neuropulse/learn.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Fits the encoder and trains a new network. It frees `data` once the records are encoded.
ModelData TrainModel(Dataset data, const TrainOptions& options,
                     AlertPolicy policy = AlertPolicy::kRarity);

}  // namespace neuropulse
