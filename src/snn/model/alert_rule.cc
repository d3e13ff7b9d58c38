#include "snn/model/alert_rule.h"

#include <algorithm>

namespace neuropulse {

float Tail::Surprise(float value) const {
  if (value >= values.back()) return surprises.back() + slope * (value - values.back());
  const size_t above = std::ranges::count_if(values, [&](float knot) { return knot <= value; });
  if (above == 0) return 0;
  const float part = (value - values[above - 1]) / (values[above] - values[above - 1]);
  return surprises[above - 1] + part * (surprises[above] - surprises[above - 1]);
}

Verdict AlertRule::Judge(const Evidence& evidence) const {
  const float score =
      attack_log_odds.Surprise(evidence.attack_log_odds) + distance.Surprise(evidence.distance);
  return {.class_id = evidence.class_id,
          .alert = score > threshold,
          .score = score,
          .attack_log_odds = evidence.attack_log_odds};
}

}  // namespace neuropulse
