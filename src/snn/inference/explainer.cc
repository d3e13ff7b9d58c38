#include "snn/inference/explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

std::vector<Verdict> Explainer::TryResets(std::span<const Code> codes,
                                          std::span<const size_t> features) {
  std::vector<Code> trials;
  for (const size_t feature : features) {
    trials.insert(trials.end(), codes.begin(), codes.end());
    trials[trials.size() - codes.size() + feature] = usual_[feature].typical;
  }
  std::vector<Verdict> verdicts(features.size());
  engine_.Score(Codes{trials.data(), features.size(), codes.size(), codes.size()}, verdicts);
  return verdicts;
}

std::vector<size_t> Explainer::Drivers(std::vector<Code> codes) {
  struct Trial {
    size_t feature;
    Verdict verdict;
    float merit;
  };
  std::vector<size_t> candidates;
  for (size_t feature = 0; feature < codes.size(); ++feature) {
    if (codes[feature] != usual_[feature].typical) candidates.push_back(feature);
  }
  Verdict now;
  engine_.Score(Codes{codes.data(), 1, codes.size(), codes.size()}, {&now, 1});
  std::vector<size_t> drivers;
  std::vector<float> scores;  // After each of them.
  while (now.alert && drivers.size() < kMostReasons && !candidates.empty()) {
    std::vector<Trial> trials;
    for (const Verdict& verdict : TryResets(codes, candidates)) {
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

std::vector<Reason> Explainer::Explain(std::span<const float> record, const RecordSource& source) {
  std::vector<Code> codes(record.size());
  model_.encoder.Encode(record, codes);
  std::vector<Reason> reasons;
  for (const size_t feature : Drivers(codes)) {
    reasons.push_back({.feature = model_.schema.features[feature].name,
                       .value = ValueText(model_.schema, feature, record[feature], source),
                       .usual = usual_[feature].text,
                       .typical = usual_[feature].typical_text,
                       .is_usual = usual_[feature].includes[codes[feature]]});
  }
  return reasons;
}

}  // namespace neuropulse
