#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/records.h"
#include "features/decaying_counters.h"

namespace neuropulse {

// A new connection, a lookup, or what a client sends after a pause inside a connection.
struct Call {
  Microseconds time{};
  float sent = kMissing;  // Bytes of payload.
  float received = kMissing;
};

// The steadiest timing that the latest calls show.
struct Rhythm {
  float interval = kMissing;  // The median gap, in seconds.
  float jitter = kMissing;    // The median deviation from it, in percent.
  float strength = 0;         // Roughly the nats by which it fits better than calls at random.
  bool has_bursts = false;    // The gaps are between bursts of calls.
};

struct Sizes {
  float median = kMissing;
  float spread = kMissing;  // The median deviation from it, in percent.
};

// The timing and sizes of a relation's calls. They may come in any order.
class CallHistory {
 public:
  static constexpr size_t kKept = 24;

  void Add(const Call& call);

  bool empty() const { return size_ == 0; }
  bool IsValid() const { return size_ <= kKept && burst_count_ <= bursts_.size(); }
  Microseconds latest() const { return latest_; }
  Rhythm FindRhythm() const;
  Sizes Sent() const;
  Sizes Received() const;
  // For the call that came `back` calls before the latest: the seconds since the one before it.
  float Gap(size_t back) const;
  float Sent(size_t back) const { return back < size_ ? sent_[size_ - 1 - back] : kMissing; }

  // Of the week up to the latest call.
  size_t ActiveHours() const { return hours_.count(); }
  // How many periods of five minutes have had a call.
  uint32_t active_slots() const { return slots_; }

  void Fields(const auto& visit) {
    visit("latest", latest_);
    visit("times", times_);
    visit("sent", sent_);
    visit("received", received_);
    visit("bursts", bursts_);
    visit("hours", hours_);
    visit("slots", slots_);
    visit("size", size_);
    visit("burst_count", burst_count_);
  }

 private:
  void Advance(Microseconds time);

  Microseconds latest_{};
  // In seconds from `latest_`, rising. Calls that come at once count as one.
  std::array<float, kKept> times_{};
  std::array<float, kKept> sent_{};
  std::array<float, kKept> received_{};
  std::array<float, kKept / 2> bursts_{};  // The first calls after long pauses.
  std::bitset<168> hours_;                 // The first is that of `latest_`.
  uint32_t slots_ = 0;
  uint8_t size_ = 0;
  uint8_t burst_count_ = 0;
};

}  // namespace neuropulse
