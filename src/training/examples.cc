#include "training/examples.h"

#include <algorithm>
#include <cmath>

namespace neuropulse {
namespace {

constexpr double kMaxValidationRows = 20'000;

std::vector<std::vector<uint32_t>> RowsByClass(std::span<const uint16_t> labels, size_t classes) {
  std::vector<std::vector<uint32_t>> rows(classes);
  for (uint32_t row = 0; row < labels.size(); ++row) rows[labels[row]].push_back(row);
  return rows;
}

}  // namespace

void Examples::Clear() {
  codes.clear();
  labels.clear();
}

void Examples::Append(const Examples& from, size_t row) {
  const std::span<const Code> record = from.Rows(row, 1)[0];
  codes.insert(codes.end(), record.begin(), record.end());
  labels.push_back(from.labels[row]);
}

Examples EncodeRows(const Encoder& encoder, const Dataset& data, std::span<const uint32_t> rows,
                    ThreadPool& pool) {
  constexpr size_t kBlockRows = 256;
  Examples examples{.features = encoder.features(),
                    .codes = std::vector<Code>(rows.size() * encoder.features()),
                    .labels = std::vector<uint16_t>(rows.size())};
  pool.ForEach((rows.size() + kBlockRows - 1) / kBlockRows, [&](size_t block) {
    for (size_t i = block * kBlockRows; i < std::min((block + 1) * kBlockRows, rows.size()); ++i) {
      for (size_t feature = 0; feature < examples.features; ++feature) {
        examples.codes[i * examples.features + feature] =
            encoder.Encode(feature, data.columns[feature][rows[i]]);
      }
      examples.labels[i] = data.labels[rows[i]];
    }
  });
  return examples;
}

Split SplitRows(std::span<const uint16_t> labels, size_t classes, double share, Random& random) {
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
