// An attack's first flows seldom alert, since they have no past yet. Streaks keep their totals, so
// that an incident can cover the whole activity.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "features/flow_summary.h"

namespace neuropulse {

// The totals of an unbroken series of like flows.
struct Streak {
  Microseconds first{};
  uint32_t flows = 0;
  uint32_t failed_flows = 0;
  uint32_t peers = 0;  // Distinct hosts or ports.
  float packets = 0;   // From the source.
  float ip_bytes = 0;
  uint8_t lead = 0;         // Of its flows over unlike ones, lately. At 0 the streak ends.
  bool has_update = false;  // Whether the latest update is part of it.

  void Add(const FlowUpdate& update, const FlowSummary& summary, bool is_new_peer) {
    constexpr uint8_t kLongestLead = 8;
    const bool is_new_flow = update.is_first() || flows == 0;
    const float share = is_new_flow ? 1 : summary.new_share;
    first = flows == 0 ? update.flow.start : std::min(first, update.flow.start);
    peers += is_new_peer || flows == 0 ? 1 : 0;
    flows += is_new_flow ? 1 : 0;
    failed_flows += is_new_flow && summary.failed() ? 1 : 0;
    packets += share * static_cast<float>(update.source().packets);
    ip_bytes += share * static_cast<float>(update.source().ip_bytes);
    lead = std::min<uint8_t>(lead + 1, kLongestLead);
    has_update = true;
  }

  void AddUnlike() {
    has_update = false;
    if (lead == 0) return;
    --lead;
    if (lead == 0) *this = {};
  }

  void Fields(const auto& visit) {
    visit("streak_first", first);
    visit("streak_flows", flows);
    visit("streak_failed_flows", failed_flows);
    visit("streak_peers", peers);
    visit("streak_packets", packets);
    visit("streak_ip_bytes", ip_bytes);
    visit("streak_lead", lead);
  }
};

enum class Scope : uint8_t {
  kChannel,  // From one source to one service. To a relay, only flows of a like size.
  kSweep,    // From one source to one port of any host, without data.
  kPair,     // From one source to any port of one host, without data.
  kTarget,   // From any source to one host, without data and without a pause.
};
inline constexpr size_t kScopes = 4;

// Those that one update belongs to, or has just interrupted.
struct Streaks {
  const Streak& operator[](Scope scope) const { return of[static_cast<size_t>(scope)]; }

  std::array<Streak, kScopes> of{};
};

}  // namespace neuropulse
