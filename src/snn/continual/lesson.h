#pragma once

#include "base/records.h"
#include "neuropulse/learn.h"
#include "snn/continual/method.h"
#include "snn/model/model_data.h"

namespace neuropulse {

struct Taught {
  ModelData model;
  LessonReport report;
};

// Teaches `data`, whose schema extends that of `old`. The result is what the lesson made, whatever
// the guard says of it. `files` name the data in the model's record of lessons.
Taught Teach(const ModelData& old, Dataset data, const std::vector<std::string>& files,
             const LearnOptions& options);

}  // namespace neuropulse
