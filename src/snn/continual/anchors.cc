#include "snn/continual/anchors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "snn/inference/engine.h"
#include "snn/inference/observe.h"
#include "snn/model/softmax.h"
#include "snn/training/sampling.h"

namespace neuropulse {
namespace {

// Blends with a lesson lie where it would otherwise spread.
constexpr double kMostOfLesson = 0.6;

}  // namespace

Anchors::Anchors(const ModelData& model, size_t known, const Examples& lesson, Random& random,
                 ThreadPool& pool)
    : known_(known),
      records_(WithBlends(model.memory.replay, lesson, kMostOfLesson, random)),
      logits_(Logits(model, records_, pool, EngineKind::kFloat)) {}

// The cross-entropy against the old probabilities, plus the squared changes of the old classes'
// logits and of the attack log-odds, which a new class could raise without touching those logits.
double Anchors::Loss(size_t record, std::span<float> logits, float scale) const {
  constexpr float kLogitWeight = 0.2F;
  constexpr float kLogOddsWeight = 0.5F;
  const std::span<const float> before = logits_.Rows(record, 1)[0].first(known_);
  std::vector<float> changes(known_);
  std::ranges::transform(logits.first(known_), before, changes.begin(), std::minus());
  const float mean = std::reduce(changes.begin(), changes.end()) / static_cast<float>(known_);
  const float rise = Weigh(logits, 0).attack_log_odds - Weigh(before, 0).attack_log_odds;
  std::vector<float> target(before.begin(), before.end());
  Softmax(target);
  std::vector<float> slopes(logits.begin(), logits.end());  // Of the attack log-odds.
  Softmax(std::span(slopes).subspan(kBenign + 1));
  slopes[kBenign] = -1;
  Softmax(logits);

  double loss = kLogOddsWeight * rise * rise / 2;
  for (size_t id = 0; id < logits.size(); ++id) {
    if (id < known_) {
      const float change = changes[id] - mean;
      loss += kLogitWeight * change * change / 2 - target[id] * std::log(logits[id] + 1e-30F);
      logits[id] += kLogitWeight * change - target[id];
    }
    logits[id] = scale * (logits[id] + kLogOddsWeight * rise * slopes[id]);
  }
  return loss * scale;
}

}  // namespace neuropulse
