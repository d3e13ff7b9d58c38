#pragma once

#include <cstddef>
#include <vector>

#include "base/random.h"
#include "snn/model/model_data.h"
#include "snn/training/sampling.h"

namespace neuropulse {

// Makes the batches of a lesson: its own rows, mixed with replayed ones.
class Rehearsal {
 public:
  // The examples must outlive this. `replay` may be empty.
  Rehearsal(const Examples& lesson, const Examples& replay, const ModelData& model);

  // `progress` runs from 0 to 1 over the lesson. The batch is valid until the next call.
  const Examples& NextBatch(size_t size, double progress, Random& random);

  // For each row of that batch, its place in `replay`, or kFromLesson.
  static constexpr size_t kFromLesson = SIZE_MAX;
  size_t Origin(size_t row) const { return origins_[row]; }

 private:
  const Examples& lesson_;
  const Examples& replay_;
  BalancedSampler lesson_sampler_;
  std::vector<double> cumulative_;  // Of the replayed rows' chances.
  Examples batch_;
  std::vector<size_t> origins_;
};

}  // namespace neuropulse
