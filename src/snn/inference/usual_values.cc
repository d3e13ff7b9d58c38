#include "snn/inference/usual_values.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace neuropulse {
namespace {

constexpr double kUsualShare = 0.9;
constexpr double kTailShare = (1 - kUsualShare) / 2;

// `rows` counts the benign rows that have each code.
UsualValues UsualCategories(const Feature& feature, const std::vector<double>& rows) {
  constexpr size_t kMostNamed = 5;
  std::vector<Code> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Code code) { return rows[code]; });
  UsualValues usual{.typical = order.front(), .includes = std::vector<bool>(rows.size())};
  std::vector<std::string> names;
  double wanted = kUsualShare * std::reduce(rows.begin(), rows.end());
  for (size_t i = 0; i < order.size() && wanted > 0; ++i) {
    wanted -= rows[order[i]];
    usual.includes[order[i]] = true;
    names.push_back(order[i] >= kFirstCategory ? feature.categories[order[i] - kFirstCategory]
                    : order[i] == kOtherCode   ? "rare values"
                                               : "missing");
  }
  usual.typical_text = names.front();
  const size_t unnamed = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - unnamed);
  usual.text = fmt::format("{}", fmt::join(names, ", "));
  if (unnamed > 0) usual.text += fmt::format(" and {} more", unnamed);
  return usual;
}

UsualValues UsualNumbers(const Scale& scale, const std::vector<double>& rows) {
  UsualValues usual{.includes = std::vector<bool>(rows.size())};
  std::vector<double> below(rows.size());  // Rows with a number, up to each code.
  std::partial_sum(rows.begin() + 1, rows.end(), below.begin() + 1);
  const double total = below.back() + rows[kMissingCode];
  usual.includes[kMissingCode] = rows[kMissingCode] >= kTailShare * total;
  if (below.back() <= kTailShare * total) return usual;
  const auto quantile = [&](double share) {
    return static_cast<Code>(std::ranges::lower_bound(below, share * below.back()) - below.begin());
  };
  const Code low = quantile(kTailShare);
  const Code high = quantile(1 - kTailShare);
  std::fill(usual.includes.begin() + low, usual.includes.begin() + high + 1, true);
  usual.low = scale.Decode(low);
  usual.median = scale.Decode(quantile(0.5));
  usual.high = scale.Decode(high);
  if (below.back() >= rows[kMissingCode]) {
    usual.typical = quantile(0.5);
    usual.typical_text = fmt::format("{}", usual.median);
  }
  usual.text = fmt::format("{}", usual.low);
  if (high > low) usual.text += fmt::format(" to {}", usual.high);
  if (usual.includes[kMissingCode]) usual.text += " or missing";
  return usual;
}

}  // namespace

std::vector<UsualValues> FindUsualValues(const ModelData& model) {
  Examples benign = model.memory.replay.OfClass(kBenign);
  benign.Append(model.memory.held_out.OfClass(kBenign));
  std::vector<UsualValues> all;
  for (size_t i = 0; i < benign.features; ++i) {
    const Feature& feature = model.schema.features[i];
    std::vector<double> rows(CodeCount(feature));
    for (size_t row = 0; row < benign.size(); ++row) rows[benign[row][i]] += benign.counts[row];
    all.push_back(feature.categorical ? UsualCategories(feature, rows)
                                      : UsualNumbers(model.encoder.scales()[i], rows));
  }
  return all;
}

}  // namespace neuropulse
