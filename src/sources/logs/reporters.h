#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "net/hash.h"
#include "neuropulse/flows.h"

namespace neuropulse {

// A cloud logs a flow at each of its interfaces that the flow passes. This keeps to the first that
// reports it, in bounded memory.
class Reporters {
 public:
  struct Report {
    uint64_t reporter = 0;
    Microseconds end{};               // Of the latest record.
    bool is_open = false;             // For a log that says so.
    bool has_guessed_packet = false;  // The latest record had no counts.
    bool is_reply = false;            // The other direction was reported first.
  };

  // The last report of the record's flow, or a new one, for the caller to update. Null if another
  // reporter has the flow. It is valid until the next call.
  Report* Admit(const Flow& record, std::string_view reporter);

 private:
  uint64_t KeyOf(uint8_t protocol, const FlowEnd& from, const FlowEnd& to) const;

  SeededHash hash_;
  std::unordered_map<uint64_t, Report> recent_;
  std::unordered_map<uint64_t, Report> older_;
};

// The clouds log no ICMP types, so a flow is taken for a ping, which most are.
void TakeIcmpForPing(Flow& flow, bool is_reply);

}  // namespace neuropulse
