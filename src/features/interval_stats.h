#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/records.h"
#include "features/decaying_counters.h"

namespace neuropulse {

struct Typical {
  float median = kMissing;
  float spread = kMissing;  // Between the quartiles, in percent of the median.
};

// What IntervalStats keep of a flow that has ended.
struct FlowSample {
  Microseconds start{};
  float duration = 0;  // In ms.
  float sent = 0;      // Bytes of payload.
  float received = 0;

  void Fields(const auto& visit) {
    visit("sample_start", start);
    visit("sample_duration", duration);
    visit("sample_sent", sent);
    visit("sample_received", received);
  }
};

// The timing and sizes of the last flows from one host to one service.
class IntervalStats {
 public:
  static constexpr size_t kKept = 16;
  using Ring = std::array<float, kKept>;

  void Add(const FlowSample& sample);

  Microseconds latest() const { return latest_; }  // The start of the last sample.
  Ticks used_at() const { return std::chrono::duration_cast<Ticks>(latest_); }
  // What a full table should keep: many flows, and recent ones.
  float Worth(Ticks time) const {
    return static_cast<float>(size()) /
           (1 + std::abs(SecondsOf(time - used_at())) / kWindowSeconds[kMedium]);
  }

  uint32_t flows() const { return flows_; }  // Since the last long silence.
  Typical Gap() const;                       // In ms, from start to start.
  Typical Duration() const;                  // In ms.
  Typical SentBytes() const;
  Typical ReceivedBytes() const;

  void Fields(const auto& visit) {
    visit("latest", latest_);
    visit("starts", starts_);
    visit("durations", durations_);
    visit("sent", sent_);
    visit("received", received_);
    visit("flows", flows_);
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
