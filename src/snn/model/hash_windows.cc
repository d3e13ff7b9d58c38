#include "snn/model/hash_windows.h"

#include <array>
#include <numeric>

#include "base/random.h"
#include "snn/model/settings.h"

namespace neuropulse {

HashWindows::HashWindows(const Settings& settings, size_t head_width)
    : tokens_(TokenCount(settings)), size_(WindowSize(settings)), directions_(kBits, head_width) {
  Random random(0);
  for (size_t bit = 0; bit < kBits; ++bit) {
    for (float& sign : directions_.Top(kBits)[bit]) sign = random.Next() % 2 == 0 ? 1 : -1;
  }
}

void HashWindows::Sort(ConstMatrix projections, std::span<uint32_t> order) {
  // The signs are read as a Gray code, so that neighbouring hashes differ in one sign.
  const auto hash = [&](size_t token) {
    size_t value = 0;
    for (size_t bit = 0; bit < kBits; ++bit)
      value = 2 * value + ((value % 2) ^ static_cast<size_t>(projections[bit][token] > 0));
    return value;
  };
  std::array<uint32_t, (1 << kBits) + 1> starts{};
  for (size_t token = 0; token < order.size(); ++token) ++starts[hash(token) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (size_t token = 0; token < order.size(); ++token) order[starts[hash(token)]++] = token;
}

}  // namespace neuropulse
