#include "snn/training/partition.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace neuropulse {
namespace {

// A cell, and the best way to cut it: at the middle of one feature's range of codes.
struct Region {
  std::span<uint32_t> rows;
  size_t feature = 0;
  Code middle = 0;
  double gain = 0;
};

// Ward's criterion is distance^2 x n1 n2 / (n1 + n2). The root of the second factor lets a rare
// variant compete with the spread of a common one, and still ranks it above a lone outlier.
Region PlanCut(std::span<uint32_t> rows, const Examples& examples,
               std::span<const Feature> features) {
  const size_t width = features.size();
  std::vector<Code> low(width, kNumberCodes);
  std::vector<Code> middle(width, 0);
  for (const uint32_t row : rows) {
    const Code* codes = examples[row].data();
    for (size_t f = 0; f < width; ++f) {
      low[f] = std::min(low[f], codes[f]);
      middle[f] = std::max(middle[f], codes[f]);
    }
  }
  for (size_t f = 0; f < width; ++f) middle[f] = (low[f] + middle[f]) / 2;

  std::vector<double> upper_count(width);
  std::vector<double> upper_sum(width);
  std::vector<double> sum(width);
  double count = 0;
  for (const uint32_t row : rows) {
    const Code* codes = examples[row].data();
    const double weight = examples.counts[row];
    count += weight;
    for (size_t f = 0; f < width; ++f) {
      const double upper = weight * (codes[f] > middle[f]);
      upper_count[f] += upper;
      upper_sum[f] += upper * codes[f];
      sum[f] += weight * codes[f];
    }
  }

  Region cell{rows};
  for (size_t f = 0; f < width; ++f) {
    const double lower_count = count - upper_count[f];
    if (upper_count[f] == 0 || lower_count <= 0) continue;
    const double gap = upper_sum[f] / upper_count[f] - (sum[f] - upper_sum[f]) / lower_count;
    const double distance = features[f].categorical ? 1 : gap / kInsideLevels;
    const double gain = distance * distance * std::sqrt(lower_count * upper_count[f] / count);
    if (gain > cell.gain) cell = {rows, f, middle[f], gain};
  }
  return cell;
}

}  // namespace

Examples Distinct(const Examples& examples) {
  Examples distinct{examples.features};
  std::map<uint16_t, std::unordered_map<std::string_view, size_t>> places;
  for (size_t row = 0; row < examples.size(); ++row) {
    const auto [place, is_new] =
        places[examples.labels[row]].emplace(examples.Bytes(row), distinct.size());
    if (is_new) {
      distinct.Append(examples, row);
    } else {
      distinct.counts[place->second] += examples.counts[row];
    }
  }
  return distinct;
}

std::vector<std::vector<uint32_t>> Partition(const Examples& examples,
                                             std::span<const Feature> features, size_t cells) {
  if (cells == 0 || examples.size() == 0) return {};
  std::vector<uint32_t> rows(examples.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Region> heap = {PlanCut(rows, examples, features)};
  while (heap.size() < cells && heap.front().gain > 0) {
    std::ranges::pop_heap(heap, {}, &Region::gain);
    const Region cell = heap.back();
    heap.pop_back();
    const auto upper = std::stable_partition(cell.rows.begin(), cell.rows.end(), [&](uint32_t row) {
      return examples[row][cell.feature] <= cell.middle;
    });
    for (const auto half :
         {std::span(cell.rows.begin(), upper), std::span(upper, cell.rows.end())}) {
      heap.push_back(PlanCut(half, examples, features));
      std::ranges::push_heap(heap, {}, &Region::gain);
    }
  }
  std::vector<std::vector<uint32_t>> groups;
  for (const Region& cell : heap) groups.emplace_back(cell.rows.begin(), cell.rows.end());
  return groups;
}

}  // namespace neuropulse
