#include "incidents/shares.h"

#include <algorithm>

#include "base/random.h"

namespace neuropulse {

std::vector<float> ShapleyValues(Engine& engine, std::span<const Code> record,
                                 std::span<const Code> typical) {
  constexpr size_t kOrders = 10;
  const size_t width = record.size();
  std::vector<size_t> order;
  for (size_t feature = 0; feature < width; ++feature) {
    if (record[feature] != typical[feature]) order.push_back(feature);
  }
  Random random(1);
  std::vector<float> shares(width);
  std::vector<Code> path((order.size() + 1) * width);
  std::vector<Verdict> verdicts(order.size() + 1);
  for (size_t round = 0; round < kOrders; ++round) {
    // An order and its reverse err in opposite ways.
    round % 2 == 0 ? random.Shuffle(order) : std::reverse(order.begin(), order.end());
    std::ranges::copy(typical, path.begin());
    for (size_t step = 0; step < order.size(); ++step) {
      std::copy_n(&path[step * width], width, &path[(step + 1) * width]);
      path[(step + 1) * width + order[step]] = record[order[step]];
    }
    engine.Score(Codes{path.data(), verdicts.size(), width, width}, verdicts);
    for (size_t step = 0; step < order.size(); ++step) {
      shares[order[step]] +=
          (verdicts[step + 1].attack_log_odds - verdicts[step].attack_log_odds) / kOrders;
    }
  }
  return shares;
}

}  // namespace neuropulse
