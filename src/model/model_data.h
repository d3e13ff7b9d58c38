#pragma once

#include "base/records.h"
#include "kernels/matrix.h"
#include "model/encoder.h"
#include "model/network.h"
#include "neuropulse/model.h"
#include "neuropulse/settings.h"

namespace neuropulse {

// All that a model file holds.
struct ModelData {
  Settings settings;
  Schema schema;
  Encoder encoder;
  Floats weights;
  TrainingSummary training;

  Network MakeNetwork(Capacity capacity = {}) const {
    return {settings, encoder, schema.classes.size(), capacity};
  }
};

}  // namespace neuropulse
