#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "decode/packet.h"

namespace neuropulse {

// Remembers recent packets, to know one that the capture shows again on another segment. A router's
// trunk does that with each packet that it takes in on one VLAN and sends out on another.
class RecentPackets {
 public:
  // An earlier packet with the same headers, on another segment.
  struct Twin {
    uint32_t segment = 0;
    // Without a sign that it was forwarded, it may be from a host's clone on another network.
    bool was_forwarded = false;
  };

  void Add(const Packet& packet) {
    const uint64_t hash = HashOf(packet);
    slots_[hash >> kShift] = {static_cast<uint32_t>(hash >> 16),
                              static_cast<uint32_t>(packet.time.count()), packet.path};
  }

  std::optional<Twin> TwinOf(const Packet& packet) const;

 private:
  static constexpr int kShift = 64 - 15;

  struct Slot {
    uint32_t hash = 0;
    uint32_t time = 0;  // The low bits of its microseconds.
    Path path;
  };

  // Of fields that a router leaves alone. It needs no secret key, since a collision only makes the
  // table forget a packet.
  static uint64_t HashOf(const Packet& packet) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    const auto end_of = [](const Address& address) {
      return uint64_t{std::bit_cast<std::array<uint32_t, 4>>(address.bytes).back()};
    };
    uint64_t hash = end_of(packet.source) << 32 | end_of(packet.destination);
    for (const uint64_t word :
         {uint64_t{packet.destination_port} << 16 | packet.source_port,
          uint64_t{packet.acknowledged} << 32 | packet.sequence,
          uint64_t{packet.digest} << 32 | (packet.ip_bytes << 8 | packet.flags)})
      hash = std::rotl(hash * kOdd, 32) + word;
    return hash * kOdd;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << (64 - kShift));
};

}  // namespace neuropulse
