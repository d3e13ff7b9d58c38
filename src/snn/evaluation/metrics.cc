#include "snn/evaluation/metrics.h"

#include <algorithm>
#include <numeric>

#include "base/records.h"

namespace neuropulse {
namespace {

std::optional<double> Share(size_t part, size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

// The chance that an attack scores above a benign record. A tie counts half.
std::optional<double> Auc(std::span<const float> benign, std::span<const float> attacks) {
  size_t half_wins = 0;
  for (const float score : attacks) {
    const auto ties = std::equal_range(benign.begin(), benign.end(), score);
    half_wins += (ties.first - benign.begin()) + (ties.second - benign.begin());
  }
  return Share(half_wins, 2 * benign.size() * attacks.size());
}

// Lowers a threshold through the values, which rise. It keeps enough points for a drawing, also on
// a logarithmic axis of false alarms.
std::vector<RocPoint> Roc(std::span<const float> benign, std::span<const float> attacks) {
  if (benign.empty() || attacks.empty()) return {};
  const auto is_far = [](const RocPoint& from, const RocPoint& to) {
    return to.detection_rate > from.detection_rate + 0.005 ||
           to.false_alarm_rate >
               std::min(1.1 * from.false_alarm_rate, from.false_alarm_rate + 0.01);
  };
  std::vector<RocPoint> points(1);
  RocPoint last;
  for (size_t b = benign.size(), a = attacks.size(); a + b > 0;) {
    const bool takes_benign = a == 0 || (b > 0 && benign[b - 1] > attacks[a - 1]);
    const float threshold = takes_benign ? benign[--b] : attacks[--a];
    while (b > 0 && benign[b - 1] == threshold) --b;
    while (a > 0 && attacks[a - 1] == threshold) --a;
    const RocPoint point{1 - static_cast<double>(b) / static_cast<double>(benign.size()),
                         1 - static_cast<double>(a) / static_cast<double>(attacks.size())};
    if (is_far(points.back(), point) && last != points.back()) points.push_back(last);
    last = point;
  }
  points.push_back(last);
  return points;
}

// `flagged` counts rows by true class.
BinaryMetrics Binary(std::span<const size_t> flagged, std::array<std::vector<float>, 2>& values) {
  for (std::vector<float>& side : values) std::ranges::sort(side);
  const size_t benign = values[0].size();
  const size_t attacks = values[1].size();
  const size_t detections = std::reduce(flagged.begin() + 1, flagged.end());
  return {.accuracy = Share(detections + benign - flagged[kBenign], benign + attacks).value_or(0),
          .detection_rate = Share(detections, attacks),
          .false_alarm_rate = Share(flagged[kBenign], benign),
          .auc = Auc(values[0], values[1]),
          .roc = Roc(values[0], values[1])};
}

}  // namespace

void Scoreboard::Add(const Verdict& verdict, uint16_t label) {
  ++counts_[{label, verdict.class_id}];
  attack_log_odds_[label == kBenign ? 0 : 1].push_back(verdict.attack_log_odds);
  scores_[label == kBenign ? 0 : 1].push_back(verdict.score);
  alerts_[label] += verdict.alert ? 1 : 0;
}

Evaluation Scoreboard::Summarize(std::span<const std::string> names, size_t known) {
  Evaluation result;
  result.rows = scores_[0].size() + scores_[1].size();
  result.known_classes = known;
  result.confusion.assign(names.size(), std::vector<size_t>(names.size()));
  for (const auto& [pair, count] : counts_) result.confusion[pair.first][pair.second] = count;

  size_t correct = 0;
  size_t classes_in_play = 0;
  std::vector<size_t> called_attack;
  std::vector<size_t> alerted;
  for (size_t id = 0; id < names.size(); ++id) {
    const std::vector<size_t>& row = result.confusion[id];
    const size_t rows = std::reduce(row.begin(), row.end());
    size_t predicted = 0;
    for (const std::vector<size_t>& other : result.confusion) predicted += other[id];
    result.classes.push_back({.name = names[id],
                              .rows = rows,
                              .precision = Share(row[id], predicted).value_or(0),
                              .recall = Share(row[id], rows).value_or(0),
                              .f1 = Share(2 * row[id], rows + predicted).value_or(0),
                              .alert_rate = Share(alerts_[id], rows).value_or(0)});
    called_attack.push_back(rows - row[kBenign]);
    alerted.push_back(alerts_[id]);
    correct += row[id];
    classes_in_play += rows + predicted > 0 ? 1 : 0;
    result.macro_f1 += result.classes.back().f1;
  }
  result.macro_f1 /= static_cast<double>(std::max<size_t>(classes_in_play, 1));
  result.accuracy = Share(correct, result.rows).value_or(0);
  result.by_class = Binary(called_attack, attack_log_odds_);
  result.by_alert = Binary(alerted, scores_);
  return result;
}

}  // namespace neuropulse
