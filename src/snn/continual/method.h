// The ways to keep old knowledge during a lesson.
#pragma once

#include <string_view>

#include "neuropulse/learn.h"
#include "snn/model/model_data.h"
#include "snn/training/optimizer.h"

namespace neuropulse {

struct Method {
  std::string_view name;
  bool replays = false;
  Floats Importance::* importance = nullptr;  // Weighs the penalty of Eq. 15, if there is one.
  double strength = 0;                        // Its lambda.
};

// Throws Error for an unknown name, or a strength that the method cannot take.
Method ChooseMethod(const LearnOptions& options);

// Holds the model's weights as the method says.
void Protect(const Method& method, const ModelData& model, Optimizer& optimizer);

}  // namespace neuropulse
