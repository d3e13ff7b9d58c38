#include "snn/training/calibration.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace neuropulse {
namespace {

// Distinct values from the highest down, each with the number of rows that reach it.
class Ranking {
 public:
  struct Step {
    float value;
    double reached;
  };

  template <typename Value>
  Ranking(std::span<const Evidence> evidence, std::span<const float> counts, const Value& value) {
    std::vector<Step> rows;
    for (size_t i = 0; i < evidence.size(); ++i) rows.push_back({value(evidence[i]), counts[i]});
    std::ranges::stable_sort(rows, std::greater(), &Step::value);
    double reached = 0;
    for (const Step& row : rows) {
      reached += row.reached;
      if (!steps_.empty() && steps_.back().value == row.value) steps_.pop_back();
      steps_.push_back({row.value, reached});
    }
  }

  double rows() const { return steps_.back().reached; }

  // The highest value that at least `count` rows reach, or else the lowest.
  Step At(double count) const {
    return *std::ranges::lower_bound(steps_, std::min(count, rows()), {}, &Step::reached);
  }

  // The mean by which the rows above `floor` exceed it.
  double MeanExcess(float floor) const {
    double sum = 0;
    double above = 0;
    for (const Step& step : steps_) {
      if (step.value <= floor) break;
      sum += (step.value - floor) * (step.reached - above);
      above = step.reached;
    }
    return above > 0 ? sum / above : 0;
  }

 private:
  std::vector<Step> steps_;
};

Tail FitTail(const Ranking& ranking) {
  constexpr double kRowsPastLastKnot = 15;  // Fewer would fit the sample better than new rows.
  constexpr double kRowsForSlope = 30;
  Tail tail;
  const double last_share = std::min(kRowsPastLastKnot / ranking.rows(), 1.0);
  for (size_t knot = 0; knot < Tail::kKnots; ++knot) {
    const double share = std::pow(last_share, static_cast<double>(knot) / (Tail::kKnots - 1));
    const Ranking::Step step = ranking.At(share * ranking.rows());
    tail.values[knot] = step.value;
    tail.surprises[knot] = static_cast<float>(std::log(ranking.rows() / step.reached));
  }
  // An exponential tail. Both kinds of evidence are in nats, so no surprise grows faster than they.
  tail.slope =
      static_cast<float>(1 / std::max(1.0, ranking.MeanExcess(ranking.At(kRowsForSlope).value)));
  return tail;
}

}  // namespace

AlertRule FitAlertRule(std::span<const Evidence> benign, std::span<const float> counts,
                       double budget) {
  AlertRule rule{
      .attack_log_odds =
          FitTail({benign, counts, [](const Evidence& e) { return e.attack_log_odds; }}),
      .distance = FitTail({benign, counts, [](const Evidence& e) { return e.distance; }})};
  const Ranking scores(benign, counts, [&](const Evidence& e) { return rule.Judge(e).score; });
  // A new record beats the k-th highest of n with the chance k / (n + 1). With too few rows for
  // k = 1, the threshold lies past the highest, as far as an exponential tail would put it.
  const double rank = budget * (scores.rows() + 1);
  rule.threshold =
      scores.At(std::floor(rank)).value + static_cast<float>(std::max(0.0, -std::log(rank)));
  return rule;
}

AlertRule CertaintyRule(AlertRule fitted, const AlertRule& before) {
  // Every site has harmless records that are new to the model, so distance counts for little.
  constexpr float kDistanceSlope = 0.1F;
  constexpr float kLowestLogOdds = -9;
  for (size_t knot = 0; knot < Tail::kKnots; ++knot) {
    fitted.attack_log_odds.values[knot] = kLowestLogOdds + static_cast<float>(knot);
    fitted.attack_log_odds.surprises[knot] =
        std::log1p(std::exp(fitted.attack_log_odds.values[knot]));
  }
  fitted.attack_log_odds.slope = 1;
  fitted.distance.surprises.fill(0);
  fitted.distance.slope =
      fitted.distance.slope > 0 && before.distance.slope > 0 ? kDistanceSlope : 0;
  fitted.threshold = before.threshold;
  return fitted;
}

}  // namespace neuropulse
