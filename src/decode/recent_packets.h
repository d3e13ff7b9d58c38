#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "decode/packet.h"

namespace neuropulse {

// Remembers recent packets, to know one that the capture shows again. A mirror port shows a packet
// as it enters the switch and as it leaves, `any` shows it on each interface that it passes, and a
// router's trunk shows it on two VLANs.
class RecentPackets {
 public:
  // An earlier packet with the same headers, on another segment.
  struct Twin {
    uint32_t segment = 0;
    // Without a sign that it was forwarded, it may be from a host's clone on another network.
    bool was_forwarded = false;
  };

  std::optional<Twin> TwinOf(const Packet& packet) const;

  // Returns how often the packet counts: 1 as a rule, and 0 for a copy on the same segment. When
  // equal packets turn out to be a flood, the result makes up for those that were taken for copies.
  int Add(const Packet& packet);

 private:
  static constexpr int kShift = 64 - 15;
  // A capture shows one packet at most this often, so a longer run of equal packets is a flood.
  static constexpr size_t kMostSightings = 16;

  // A run of equal packets.
  struct Slot {
    uint32_t hash = 0;
    uint32_t content = 0;
    uint32_t time = 0;  // The low bits of the latest one's microseconds.
    Path path;          // Of the first.
    uint8_t seen = 0;
    uint8_t counted = 0;
    uint8_t routed = 0;  // Copies with a lower hop limit since the latest. They are not in `seen`.
  };

  bool IsCopy(const Packet& packet, const Slot& slot, Microseconds delay);
  int AddRepeat(const Packet& packet, Slot& slot, Microseconds delay);
  int PacketsSeen(size_t times) const;
  int UsualSightings() const;

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << (64 - kShift));
  // At [n], the number of recent packets that were seen at least n times in quick succession.
  std::array<int, kMostSightings + 2> seen_at_least_{};
  int late_copies_ = 0;  // Recent packets whose first copy lagged.
};

}  // namespace neuropulse
