#include "decode/recent_packets.h"

namespace neuropulse {

std::optional<RecentPackets::Twin> RecentPackets::TwinOf(const Packet& packet) const {
  // A router may hold a packet while it asks for the next hop's address. A switch does not.
  constexpr auto kRouterDelay = std::chrono::seconds(1);
  constexpr auto kSwitchDelay = std::chrono::milliseconds(10);
  const uint64_t hash = HashOf(packet);
  const Slot& slot = slots_[hash >> kShift];
  const Microseconds delay = std::chrono::abs(
      Microseconds(static_cast<int32_t>(static_cast<uint32_t>(packet.time.count()) - slot.time)));
  if (slot.hash != static_cast<uint32_t>(hash >> 16) || slot.path.segment == packet.path.segment ||
      delay > kRouterDelay)
    return std::nullopt;
  return Twin{slot.path.segment, slot.path.hop_limits != packet.path.hop_limits ||
                                     (slot.path.tags != packet.path.tags && delay <= kSwitchDelay)};
}

}  // namespace neuropulse
