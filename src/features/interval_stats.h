#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/records.h"
#include "features/flow_summary.h"

namespace neuropulse {

struct Typical {
  float median = kMissing;
  float spread = kMissing;  // Between the quartiles, in percent of the median.
};

// The timing and sizes of the last flows from one host to one service.
class IntervalStats {
 public:
  static constexpr size_t kKept = 16;
  using Ring = std::array<float, kKept>;

  // For a flow that has ended.
  void Add(const FlowUpdate& update, const FlowSummary& summary);

  uint32_t flows() const { return flows_; }  // Since the last long silence.
  Typical Gap() const;                       // In ms, from start to start.
  Typical Duration() const;                  // In ms.
  Typical SentBytes() const;
  Typical ReceivedBytes() const;

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(latest_, starts_, durations_, sent_, received_, flows_);
  }

 private:
  size_t size() const { return std::min<size_t>(flows_, kKept); }

  Microseconds latest_{};
  Ring starts_{};  // In ms from `latest_`.
  Ring durations_{};
  Ring sent_{};
  Ring received_{};
  uint32_t flows_ = 0;
};

}  // namespace neuropulse
