// What each row of a lesson is used for.
#pragma once

#include "base/random.h"
#include "base/thread_pool.h"
#include "snn/model/model_data.h"

namespace neuropulse {

struct LessonParts {
  Examples training;
  Examples held_out;  // For the guard and the threshold of later lessons.
  Examples profile;   // The benign training rows, with the weight that the profile gives each.
};

// `model` has not been taught `rows` yet.
LessonParts SplitLesson(const Examples& rows, const ModelData& model, Random& random,
                        ThreadPool& pool);

}  // namespace neuropulse
