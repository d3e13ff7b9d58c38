// What one update at a flow says, in terms that are the same whichever tool logged it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "net/flow_update.h"
#include "net/protocols.h"

namespace neuropulse {

// Sets `is_reversed` so that the source is the end that acts. Tools take a packet from a server's
// port for a reply, which makes the target of a reflection flood the originator of its flows.
// An end that only sends resets does not act either.
void SettleDirection(FlowUpdate& update);

enum class Outcome : uint8_t { kUnanswered, kRefused, kUnrequested, kEmpty, kExchange, kHalfSeen };

inline constexpr std::array<std::string_view, 6> kOutcomeNames = {
    "unanswered",           "refused",
    "an unrequested reply", "answered without data",
    "an exchange",          "seen in one direction"};

// The protocol and the target's port, or ICMP's type.
uint32_t ServiceOf(const FlowUpdate& update);
inline constexpr uint32_t kDnsService = uint32_t{kUdp} << 16 | 53;

// What one end sent so far. All are kMissing if the sensor did not see that end's packets.
struct Sent {
  float packets;
  float ip_bytes;  // As if it were IPv4.
  float payload_bytes;
};

struct FlowSummary {
  // With `is_one_way`, an end without packets was out of the sensor's sight, and not silent.
  explicit FlowSummary(const FlowUpdate& update, bool is_one_way = false);

  bool failed() const { return outcome <= Outcome::kUnrequested; }
  bool lacks_data() const { return outcome <= Outcome::kEmpty; }

  Outcome outcome;
  bool has_syn;
  Sent sent;
  Sent received;
  float seconds;      // So far.
  float new_share;    // Of the packets, since the update before.
  float new_seconds;  // Likewise.
  uint32_t service;   // As ServiceOf() gives it.
};

// Whether the source sent what only answers, and no request for it was seen.
bool IsLoneReply(const FlowUpdate& update);

}  // namespace neuropulse
