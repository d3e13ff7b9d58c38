#include "decode/recent_packets.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "net/protocols.h"

namespace neuropulse {
namespace {

// A router may hold a packet while it asks for the next hop's address. A switch only queues it.
constexpr auto kRouterDelay = std::chrono::seconds(1);
constexpr auto kSwitchDelay = std::chrono::milliseconds(10);
// Until a capture has shown that its copies lag, a later packet may as well have been sent again.
constexpr auto kIdleSwitchDelay = std::chrono::microseconds(50);
constexpr auto kLongestPauseInFlood = std::chrono::milliseconds(250);
constexpr int kFewestAsProof = 8;  // Packets, from which to learn how a capture copies.

uint64_t Mix(uint64_t hash, uint64_t word) {
  return (std::rotl(hash, 32) + word) * 0x9E3779B97F4A7C15;
}

// Of fields that a router leaves alone. It needs no secret key, since a collision only makes the
// table forget a packet.
uint64_t HashOfHeaders(const Packet& packet) {
  const auto source = std::bit_cast<std::array<uint64_t, 2>>(packet.source.bytes);
  const auto destination = std::bit_cast<std::array<uint64_t, 2>>(packet.destination.bytes);
  uint64_t hash = 0;
  for (const uint64_t word :
       {source[0], source[1], destination[0], destination[1],
        uint64_t{packet.protocol} << 32 | uint64_t{packet.destination_port} << 16 |
            packet.source_port,
        uint64_t{packet.acknowledged} << 32 | packet.sequence,
        uint64_t{packet.digest} << 32 | (packet.ip_bytes << 8 | packet.flags)})
    hash = Mix(hash, word);
  return Mix(hash, 0);
}

// IPv6 has no id, and a sender's own capture has no checksums yet, so different packets can have
// the same headers. TCP's sequence numbers say most of what its payload would.
uint32_t HashOfContent(const Packet& packet) {
  const size_t size = std::min<size_t>(packet.payload.size(), packet.protocol == kTcp ? 16 : 128);
  uint64_t hash = packet.options_digest;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= size; at += sizeof word) {
    std::memcpy(&word, &packet.payload[at], sizeof word);
    hash = Mix(hash, word);
  }
  for (; at < size; ++at) hash = Mix(hash, packet.payload[at]);
  return static_cast<uint32_t>(Mix(hash, 0) >> 32);
}

Microseconds DelaySince(uint32_t time, const Packet& packet) {
  return std::chrono::abs(
      Microseconds(static_cast<int32_t>(static_cast<uint32_t>(packet.time.count()) - time)));
}

}  // namespace

std::optional<RecentPackets::Twin> RecentPackets::TwinOf(const Packet& packet) const {
  const uint64_t hash = HashOfHeaders(packet);
  const Slot& slot = slots_[hash >> kShift];
  const Microseconds delay = DelaySince(slot.time, packet);
  if (slot.hash != static_cast<uint32_t>(hash >> 16) || slot.path.segment == packet.path.segment ||
      delay > kRouterDelay)
    return std::nullopt;
  return Twin{slot.path.segment, slot.path.hop_limits != packet.path.hop_limits ||
                                     (slot.path.tags != packet.path.tags && delay <= kSwitchDelay)};
}

int RecentPackets::Add(const Packet& packet) {
  constexpr int kMostHops = 4;  // Between two places that one capture sees.
  constexpr int kPacketsRemembered = 4096;
  const uint64_t hash = HashOfHeaders(packet);
  const Slot first = {.hash = static_cast<uint32_t>(hash >> 16),
                      .content = HashOfContent(packet),
                      .time = static_cast<uint32_t>(packet.time.count()),
                      .path = packet.path,
                      .seen = 1,
                      .counted = 1};
  Slot& slot = slots_[hash >> kShift];
  if (slot.hash == first.hash && slot.content == first.content && slot.seen > 0 &&
      slot.path.segment == packet.path.segment) {
    const Microseconds delay = DelaySince(slot.time, packet);
    const int hops = slot.path.hop_limits - packet.path.hop_limits;
    if (hops > 0 && hops <= kMostHops && delay <= kRouterDelay && slot.routed < kMostSightings) {
      ++slot.routed;
      return 0;
    }
    if (std::abs(hops) <= kMostHops && delay <= kLongestPauseInFlood) {
      slot.time = first.time;
      if (hops <= 0) slot.routed = 0;
      return AddRepeat(packet, slot, delay);
    }
  }
  slot = first;
  if (++seen_at_least_[1] >= kPacketsRemembered) {
    for (int& count : seen_at_least_) count /= 2;
    late_copies_ /= 2;
  }
  return 1;
}

bool RecentPackets::IsCopy(const Packet& packet, const Slot& slot, Microseconds delay) {
  if (delay <= kIdleSwitchDelay || delay > kSwitchDelay) return delay <= kIdleSwitchDelay;
  // Most senders change IPv4's id even to send a packet again, and TCP seldom repeats data so soon.
  const bool has_id = static_cast<uint16_t>(packet.digest) != 0;
  if (slot.seen == 2 && (has_id || (packet.protocol == kTcp && packet.payload_bytes > 0)))
    ++late_copies_;
  // In a fast flood with random ids, a few are equal by chance.
  return late_copies_ >= std::max(kFewestAsProof, PacketsSeen(1) / 16);
}

int RecentPackets::AddRepeat(const Packet& packet, Slot& slot, Microseconds delay) {
  if (++slot.seen < seen_at_least_.size() && delay <= kSwitchDelay) ++seen_at_least_[slot.seen];
  if (slot.seen <= kMostSightings) {
    if (IsCopy(packet, slot, delay)) return 0;
    ++slot.counted;
    return 1;
  }
  // Nothing tells a flood's packets from their copies, so they are taken to have as many copies as
  // other packets have.
  const int sightings = UsualSightings();
  const int due = std::max(0, (slot.seen + sightings - 1) / sightings - slot.counted);
  slot.counted += due;
  if (slot.seen >= 4 * kMostSightings && slot.seen % sightings == 0) {  // Before they overflow.
    slot.counted = 2 * kMostSightings / sightings + 1;
    slot.seen = slot.counted * sightings;
  }
  return due;
}

// Floods are left out.
int RecentPackets::PacketsSeen(size_t times) const {
  return seen_at_least_[times] - seen_at_least_.back();
}

// The median.
int RecentPackets::UsualSightings() const {
  if (PacketsSeen(2) < kFewestAsProof) return 1;
  size_t times = 1;
  while (times < kMostSightings && 2 * PacketsSeen(times + 1) > PacketsSeen(1)) ++times;
  return static_cast<int>(times);
}

}  // namespace neuropulse
