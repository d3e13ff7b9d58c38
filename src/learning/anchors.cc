#include "learning/anchors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/observe.h"
#include "model/softmax.h"

namespace neuropulse {
namespace {

// Each remembered record, and a blend of it in which some features have a lesson's values. Those
// lie where the lesson would otherwise spread.
Examples WithBlends(const Examples& remembered, const Examples& lesson, Random& random) {
  constexpr double kMostOfLesson = 0.6;
  Examples records = remembered;
  for (size_t row = 0; row < remembered.size(); ++row) {
    records.Append(remembered, row);
    const std::span<const Code> other = lesson[random.Below(lesson.size())];
    const std::span<Code> blend = std::span(records.codes).last(other.size());
    const double share = random.Uniform(0, kMostOfLesson);
    for (size_t feature = 0; feature < blend.size(); ++feature) {
      if (random.Chance(share)) blend[feature] = other[feature];
    }
  }
  return records;
}

}  // namespace

Anchors::Anchors(const ModelData& model, size_t known, const Examples& lesson, Random& random,
                 ThreadPool& pool)
    : known_(known),
      records_(WithBlends(model.memory.replay, lesson, random)),
      logits_(Logits(model, records_, pool)) {}

double Anchors::Loss(size_t record, std::span<float> logits, float scale) const {
  // The cross-entropy against the old probabilities, and this times half the squared change of each
  // logit.
  constexpr float kWeight = 0.2F;
  const std::span<const float> before = logits_.Rows(record, 1)[0].first(known_);
  const float shift = std::transform_reduce(before.begin(), before.end(), logits.begin(), 0.0F,
                                            std::plus(), std::minus()) /
                      static_cast<float>(known_);
  std::vector<float> errors(known_);
  std::vector<float> target(before.begin(), before.end());
  for (size_t id = 0; id < known_; ++id) errors[id] = logits[id] + shift - before[id];
  Softmax(target);
  Softmax(logits);
  double loss = 0;
  for (size_t id = 0; id < known_; ++id) {
    loss += kWeight * errors[id] * errors[id] / 2 - target[id] * std::log(logits[id] + 1e-30F);
    logits[id] += kWeight * errors[id] - target[id];
  }
  for (float& gradient : logits) gradient *= scale;
  return loss * scale;
}

}  // namespace neuropulse
