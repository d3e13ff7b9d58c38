#pragma once

#include <map>
#include <utility>
#include <vector>

#include "base/random.h"
#include "features/feature_binding.h"
#include "relations/relation_judge.h"
#include "teaching/lesson_rows.h"

namespace neuropulse {

// Chooses the verdicts on relations that a lesson learns from. One that alerts is judged at each
// call, so of each relation it takes the first few, and then ever fewer.
class RelationSampler {
 public:
  explicit RelationSampler(const Schema& schema);

  // `label` is one of the schema's classes.
  void Add(const RelationFinding& finding, uint16_t label);

  bool has_attacks() const { return has_attacks_; }
  // Whether a benign relation alerts, or an attack does not or has another class.
  bool has_errors() const { return has_errors_; }

  Dataset Take();

 private:
  struct Course {
    size_t verdicts = 0;
    float highest = 0;
    Extent judged;  // At its last verdict, had it never alerted.
    std::vector<std::vector<float>> records;
  };

  const Schema& schema_;
  FeatureBinding binding_;
  LessonRows rows_;
  size_t easy_verdicts_ = 0;
  std::map<std::pair<uint64_t, uint16_t>, Course> courses_;  // By relation and label.
  Random random_{1};
  bool has_attacks_ = false;
  bool has_errors_ = false;
};

}  // namespace neuropulse
