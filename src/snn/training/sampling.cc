#include "snn/training/sampling.h"

#include <algorithm>
#include <cmath>

namespace neuropulse {

Split SplitRows(std::span<const uint16_t> labels, size_t classes, double share, Random& random) {
  constexpr double kMaxValidationRows = 20'000;
  share = std::min(share, kMaxValidationRows / static_cast<double>(labels.size()));
  Split split;
  for (std::vector<uint32_t>& rows : RowsByClass(labels, classes)) {
    if (rows.empty()) continue;
    random.Shuffle(rows);
    const auto held = static_cast<std::ptrdiff_t>(
        std::min<size_t>(std::lround(share * static_cast<double>(rows.size())), rows.size() - 1));
    split.validation.insert(split.validation.end(), rows.begin(), rows.begin() + held);
    split.training.insert(split.training.end(), rows.begin() + held, rows.end());
  }
  std::ranges::sort(split.training);
  std::ranges::sort(split.validation);
  return split;
}

void DropValues(double share, Random& random, std::span<Code> codes) {
  for (Code& code : codes) code = random.Chance(share) ? kMissingCode : code;
}

Examples WithBlends(const Examples& records, const Examples& others, double most, Random& random) {
  Examples all = records;
  for (size_t row = 0; row < records.size(); ++row) {
    all.Append(records, row);
    const std::span<const Code> other = others[random.Below(others.size())];
    const std::span<Code> blend = std::span(all.codes).last(other.size());
    const double share = random.Uniform(0, most);
    for (size_t feature = 0; feature < blend.size(); ++feature) {
      if (random.Chance(share)) blend[feature] = other[feature];
    }
  }
  return all;
}

BalancedSampler::BalancedSampler(std::span<const uint16_t> labels, size_t classes, double balance) {
  double total = 0;
  for (std::vector<uint32_t>& rows : RowsByClass(labels, classes)) {
    const auto count = static_cast<double>(rows.size());
    boosts_.push_back(std::pow(std::max(count, 1.0), -balance));
    total += count * boosts_.back();
    cumulative_.push_back(total);
    classes_.push_back({std::move(rows)});
  }
  for (double& boost : boosts_) boost *= static_cast<double>(labels.size()) / total;
}

uint32_t BalancedSampler::Next(Random& random) {
  const double point = random.Uniform() * cumulative_.back();
  Class& drawn = classes_[std::ranges::upper_bound(cumulative_, point) - cumulative_.begin()];
  if (drawn.next == 0) random.Shuffle(drawn.rows);
  const uint32_t row = drawn.rows[drawn.next];
  drawn.next = (drawn.next + 1) % drawn.rows.size();
  return row;
}

}  // namespace neuropulse
