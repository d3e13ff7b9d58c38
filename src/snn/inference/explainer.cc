#include "snn/inference/explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace neuropulse {
namespace {

constexpr size_t kMostReasons = 5;
// Each costs a verdict, so a wide table must not try them all in every round.
constexpr size_t kMostCandidates = 24;

std::string ValueText(const Schema& schema, size_t feature, float value,
                      const RecordSource& source) {
  if (std::isnan(value)) return "missing";
  if (!schema.features[feature].categorical) return fmt::format("{}", value);
  if (value >= 0) return schema.features[feature].categories[static_cast<size_t>(value)];
  const std::string name = source.UnseenCategory(feature, value);
  return name.empty() ? "a rare value" : name;
}

}  // namespace

Explainer::Explainer(const ModelData& model, EngineKind kind)
    : model_(model), engine_(model, kind), usual_(FindUsualValues(model)) {}

std::vector<size_t> Explainer::UntypicalFeatures(std::span<const Code> codes) const {
  std::vector<size_t> features;
  for (size_t feature = 0; feature < codes.size(); ++feature) {
    if (codes[feature] != usual_[feature].typical) features.push_back(feature);
  }
  return features;
}

std::vector<Verdict> Explainer::Score(std::span<const Code> records) {
  const size_t width = usual_.size();
  std::vector<Verdict> verdicts(records.size() / width);
  engine_.Score(Codes{records.data(), verdicts.size(), width, width}, verdicts);
  return verdicts;
}

// Each round resets the feature that lowers the score most, until the alert goes away.
std::vector<size_t> Explainer::GreedyDrivers(std::vector<Code> codes) {
  struct Trial {
    size_t feature;
    Verdict verdict;
    float merit;
  };
  std::vector<size_t> candidates = UntypicalFeatures(codes);
  Verdict now = Score(codes).front();
  std::vector<size_t> drivers;
  std::vector<float> scores;  // After each of them.
  while (now.alert && drivers.size() < kMostReasons && !candidates.empty()) {
    std::vector<Code> resets;
    for (const size_t feature : candidates) {
      resets.insert(resets.end(), codes.begin(), codes.end());
      resets[resets.size() - codes.size() + feature] = usual_[feature].typical;
    }
    std::vector<Trial> trials;
    for (const Verdict& verdict : Score(resets)) {
      // A value outside the usual range is a reason that people can check, so others count half.
      const size_t feature = candidates[trials.size()];
      const float fall = now.score - verdict.score;
      const bool is_usual = usual_[feature].includes[codes[feature]];
      trials.push_back({feature, verdict, is_usual ? fall - std::abs(fall) / 2 : fall});
    }
    std::ranges::stable_sort(trials, std::greater(), &Trial::merit);
    const Trial& best = trials.front();
    codes[best.feature] = usual_[best.feature].typical;
    now = best.verdict;
    drivers.push_back(best.feature);
    scores.push_back(now.score);
    candidates.clear();
    for (size_t i = 1; i < std::min(trials.size(), kMostCandidates); ++i) {
      candidates.push_back(trials[i].feature);
    }
  }
  // One reset can raise the score, by making a mixture that no benign record has, and the next
  // lower it again. Those at the end that did not lower it are no reasons.
  if (!scores.empty()) drivers.resize(std::ranges::min_element(scores) - scores.begin() + 1);
  return drivers;
}

// Each feature's share in the attack log-odds, estimated from a few fixed orders in which the
// features of a typical record take on the values of `codes`.
std::vector<float> Explainer::ShapleyValues(std::span<const Code> codes) {
  constexpr size_t kOrders = 10;
  const size_t width = codes.size();
  std::vector<size_t> order = UntypicalFeatures(codes);
  Random random(1);
  std::vector<float> shares(width);
  std::vector<Code> path((order.size() + 1) * width);
  std::ranges::transform(usual_, path.begin(), &UsualValues::typical);
  for (size_t round = 0; round < kOrders; ++round) {
    // An order and its reverse err in opposite ways.
    round % 2 == 0 ? random.Shuffle(order) : std::reverse(order.begin(), order.end());
    for (size_t step = 0; step < order.size(); ++step) {
      std::copy_n(&path[step * width], width, &path[(step + 1) * width]);
      path[(step + 1) * width + order[step]] = codes[order[step]];
    }
    const std::vector<Verdict> verdicts = Score(path);
    for (size_t step = 0; step < order.size(); ++step) {
      shares[order[step]] +=
          (verdicts[step + 1].attack_log_odds - verdicts[step].attack_log_odds) / kOrders;
    }
  }
  return shares;
}

std::vector<size_t> Explainer::GroupDrivers(std::span<const Code> codes,
                                            std::span<const Group> groups) {
  constexpr size_t kMostGroups = 3;
  constexpr float kLeastOfTheStrongest = 0.12F;
  struct Driver {
    size_t feature;
    float group_share;
  };
  std::vector<float> shares = ShapleyValues(codes);
  // A value outside the usual range is a reason that people can check, so others count less.
  for (size_t i = 0; i < shares.size(); ++i)
    shares[i] /= usual_[i].includes[codes[i]] ? 3.0F : 1.0F;
  std::vector<Driver> ranked;
  for (const Group& group : groups) {
    float sum = 0;
    for (const size_t feature : group) sum += shares[feature];
    if (sum > 0)
      ranked.push_back({std::ranges::max(group, {}, [&](size_t i) { return shares[i]; }), sum});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Driver::group_share);
  std::vector<size_t> drivers;
  for (const auto& [feature, share] : ranked) {
    if (drivers.size() < kMostGroups && share >= kLeastOfTheStrongest * ranked[0].group_share)
      drivers.push_back(feature);
  }
  return drivers;
}

std::vector<Reason> Explainer::Explain(std::span<const float> record, const RecordSource& source) {
  std::vector<Code> codes(record.size());
  model_.encoder.Encode(record, codes);
  std::vector<Reason> reasons;
  for (const size_t feature : GreedyDrivers(codes)) {
    reasons.push_back({.feature = model_.schema.features[feature].name,
                       .value = ValueText(model_.schema, feature, record[feature], source),
                       .usual = usual_[feature].text,
                       .typical = usual_[feature].typical_text,
                       .is_usual = usual_[feature].includes[codes[feature]]});
  }
  return reasons;
}

}  // namespace neuropulse
