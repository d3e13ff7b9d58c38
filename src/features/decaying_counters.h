#pragma once

#include <array>
#include <cstdint>

#include "features/flow_summary.h"

namespace neuropulse {

enum Window : uint8_t { kShort, kMedium, kLong, kWindows };

// A sum loses the share 1 - 1/e in its window's time. So a steady rate gives rate x window.
inline constexpr std::array<float, kWindows> kWindowSeconds = {10, 300, 7200};

// Fading sums of the traffic of one host, pair or service. Looks may come in any order.
class DecayingCounters {
 public:
  enum Sum : uint8_t {
    kFlows,
    kFailed,
    kWithoutData,
    kPackets,
    kBytes,
    kReplyPackets,
    kReplyBytes,
    kSeconds,
    kHosts,  // Distinct ones, as are the next two.
    kPorts,
    kFailedTargets,
    kSums,
  };
  using Amounts = std::array<float, kWindows>;

  // Returns how new the tally's subject was to each window: 1 if never seen, 0 if just seen. Summed
  // in a wider tally, that counts distinct subjects, each faded from when it was last seen.
  Amounts Add(const FlowUpdate& update, const FlowSummary& summary);
  // For the update that was just added.
  void AddDistinct(Sum sum, const Amounts& novelty);

  float operator()(Sum sum, Window window) const { return sums_[sum][window]; }
  // `scale` x part / whole, or kMissing if the whole has faded away.
  float Ratio(Sum part, Sum whole, Window window, float scale = 1) const;
  // The flows of the long window, as of `time`.
  float FlowsAt(Microseconds time) const;
  // What a full table should keep: many flows, and recent ones.
  float Worth(Microseconds time) const;

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(sums_, tick_, late_in_a_row_);
  }

 private:
  Amounts Advance(const FlowUpdate& update);

  std::array<Amounts, kSums> sums_{};
  Amounts weights_{};  // Of the last update: under 1 if it came late.
  int64_t tick_ = INT64_MIN;
  uint8_t late_in_a_row_ = 0;
};

}  // namespace neuropulse
