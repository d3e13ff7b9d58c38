#include "snn/model/examples.h"

#include <algorithm>
#include <numeric>

namespace neuropulse {

double Examples::TotalCount() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

void Examples::Clear() {
  codes.clear();
  labels.clear();
  counts.clear();
}

void Examples::Append(const Examples& from, size_t row) {
  const std::span<const Code> record = from[row];
  codes.insert(codes.end(), record.begin(), record.end());
  labels.push_back(from.labels[row]);
  counts.push_back(from.counts[row]);
}

void Examples::Append(const Examples& from) {
  for (size_t row = 0; row < from.size(); ++row) Append(from, row);
}

Examples Examples::OfClass(uint16_t label) const {
  Examples chosen{features};
  for (size_t row = 0; row < size(); ++row) {
    if (labels[row] == label) chosen.Append(*this, row);
  }
  return chosen;
}

Examples EncodeRows(const Encoder& encoder, const Dataset& data, std::span<const uint32_t> rows,
                    ThreadPool& pool) {
  constexpr size_t kBlockRows = 256;
  Examples examples{.features = encoder.features(),
                    .codes = std::vector<Code>(rows.size() * encoder.features()),
                    .labels = std::vector<uint16_t>(rows.size()),
                    .counts = std::vector<float>(rows.size(), 1)};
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

std::vector<std::vector<uint32_t>> RowsByClass(std::span<const uint16_t> labels, size_t classes) {
  std::vector<std::vector<uint32_t>> rows(classes);
  for (uint32_t row = 0; row < labels.size(); ++row) rows[labels[row]].push_back(row);
  return rows;
}

}  // namespace neuropulse
