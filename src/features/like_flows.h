#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "base/records.h"
#include "features/flow_summary.h"

namespace neuropulse {

// The commonest sizes among recent flows, by a running majority vote. One tool's logins are alike
// at every server and from every source, where the flows of people differ.
class LikeFlows {
 public:
  void Add(const FlowUpdate& update, const FlowSummary& summary) {
    constexpr uint8_t kLongestLead = 64;
    if (!update.is_last || summary.outcome != Outcome::kExchange) return;
    if (IsLike(summary)) {
      lead_ = std::min<uint8_t>(lead_ + 1, kLongestLead);
    } else if (lead_ > 1) {
      --lead_;
    } else {
      sent_ = StepOf(summary.sent);
      received_ = StepOf(summary.received);
      lead_ = 1;
    }
  }

  // By how many the flows of this one's sizes lead the others, or 0 if they do not.
  float LeadOf(const FlowSummary& summary) const {
    if (summary.outcome != Outcome::kExchange) return kMissing;
    return IsLike(summary) ? static_cast<float>(lead_) : 0;
  }

  void Fields(const auto& visit) {
    visit("like_sent", sent_);
    visit("like_received", received_);
    visit("like_lead", lead_);
  }

 private:
  // A float's exponent and three bits more: steps of about 9%. A missing size is step 0.
  static uint8_t StepOf(const Sent& end) {
    constexpr uint32_t kOne = std::bit_cast<uint32_t>(1.0F);
    if (!(end.payload_bytes >= 1)) return 0;
    return std::min<uint32_t>((std::bit_cast<uint32_t>(end.payload_bytes) - kOne) >> 20, UINT8_MAX);
  }

  bool IsLike(const FlowSummary& summary) const {
    return std::abs(StepOf(summary.sent) - sent_) <= 1 &&
           std::abs(StepOf(summary.received) - received_) <= 1;
  }

  uint8_t sent_ = 0;
  uint8_t received_ = 0;
  uint8_t lead_ = 0;
};

}  // namespace neuropulse
