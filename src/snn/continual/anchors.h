#pragma once

#include <span>

#include "base/random.h"
#include "base/thread_pool.h"
#include "snn/model/model_data.h"

namespace neuropulse {

// Records on which a lesson must leave the logits as they were. Under the policy kCertainty an
// alert needs an attack to be 99% likely, so it is not enough that a replayed record keeps its
// class.
class Anchors {
 public:
  // The remembered records of `model`, and more between those and the lesson's. Its first `known`
  // classes are older than the lesson.
  Anchors(const ModelData& model, size_t known, const Examples& lesson, Random& random,
          ThreadPool& pool);

  const Examples& records() const { return records_; }

  // As Stepper::OtherLoss, for one of those records.
  double Loss(size_t record, std::span<float> logits, float scale) const;

 private:
  size_t known_;
  Examples records_;
  MatrixBuffer logits_;
};

}  // namespace neuropulse
