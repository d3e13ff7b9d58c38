#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "neuropulse/flows.h"

namespace neuropulse {

// Where on its way a packet was captured.
struct Path {
  uint32_t segment = 0;     // A hash of the VLAN and tunnel ids around it, or 0 without any.
  uint16_t hop_limits = 0;  // Summed over its own IP header and those of its tunnels.
  uint16_t tags = 0;        // The number of those ids.
};

// One IP datagram.
struct Packet {
  Microseconds time{};
  Address source;
  Address destination;
  uint16_t source_port = 0;  // ICMP has ports as FlowEnd does.
  uint16_t destination_port = 0;
  uint8_t protocol = 0;
  uint32_t ip_bytes = 0;
  uint32_t payload_bytes = 0;
  std::span<const uint8_t> payload = {};  // As much as was captured. It lives as long as the frame.

  uint8_t flags = 0;  // These are TCP's.
  uint32_t sequence = 0;
  uint32_t acknowledged = 0;
  bool window_is_zero = false;
  uint32_t options_digest = 0;  // With the window. They tell duplicate ACKs apart.

  uint16_t request_id = 0;  // What a reply would repeat: the id of an ICMP echo or a DNS query.
  uint32_t digest = 0;      // IPv4's id and a checksum, which tell packets of one size apart.
  Path path = {};
};

// What is left of a packet. A short snap length captures less than its length on the wire.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::span<const uint8_t> captured, size_t length) : captured_(captured) {
    SetLength(length);
  }

  std::span<const uint8_t> captured() const { return captured_; }
  size_t length() const { return length_; }
  bool Has(size_t count) const { return captured_.size() >= count; }

  // Big-endian, unless the name says otherwise. The caller has checked Has().
  uint8_t U8(size_t at) const { return captured_[at]; }
  uint16_t U16(size_t at) const { return static_cast<uint16_t>(U8(at) << 8 | U8(at + 1)); }
  uint32_t U32(size_t at) const { return uint32_t{U16(at)} << 16 | U16(at + 2); }
  uint16_t Little16(size_t at) const { return static_cast<uint16_t>(U8(at + 1) << 8 | U8(at)); }
  uint32_t Little32(size_t at) const { return uint32_t{Little16(at + 2)} << 16 | Little16(at); }
  const uint8_t* At(size_t at) const { return &captured_[at]; }

  void Skip(size_t count) {
    captured_ = captured_.subspan(std::min(count, captured_.size()));
    length_ -= std::min(count, length_);
  }
  // As a header states it. What was captured beyond that is padding.
  void SetLength(size_t length) {
    length_ = length;
    captured_ = captured_.first(std::min(length, captured_.size()));
  }

 private:
  std::span<const uint8_t> captured_;
  size_t length_ = 0;
};

}  // namespace neuropulse
