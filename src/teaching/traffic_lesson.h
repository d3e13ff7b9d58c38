#pragma once

#include <optional>

#include "base/records.h"
#include "neuropulse/learn.h"
#include "relations/relation_judge.h"

namespace neuropulse {

// The records for each network that has something to learn. At least one has.
struct LessonData {
  std::optional<Dataset> records;  // Of flows or rows, with any new classes after the model's own.
  std::optional<Dataset> relations = {};
};

// docs/teaching.md says which network gets which lesson. Throws Error if the options choose no
// flow.
LessonData LoadTrafficLesson(const ModelData& model, const RelationModel* relations,
                             const Input& input, const LearnOptions& options);

}  // namespace neuropulse
