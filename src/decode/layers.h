// One small decoder for each protocol. Each reads its header, skips it, and names the next layer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "decode/fragments.h"
#include "decode/packet.h"

namespace neuropulse {

enum class Layer : uint8_t {
  kEthernet,
  kLoopback,
  kSll,
  kSll2,
  kVlan,
  kVnTag,
  kSnap,
  kMpls,
  kPppoe,
  kPpp,
  kIp,
  kIpv6Option,
  kIpv6Fragment,
  kTcp,
  kUdp,
  kIcmp,
  kOtherTransport,
  kGre,
  kVxlan,
  kGeneve,
  kGtpU,
  // These end a frame.
  kDone,
  kNotIp,
  // These are faults.
  kTruncated,  // The capture lacks part of a header.
  kMalformed,
  kTooDeep,
};

// The state of decoding one frame.
struct Frame {
  // Unlike braces around its fields, this does not fill the empty `carrier` with zeros.
  Frame(Microseconds time, Bytes whole, Fragments& waiting, std::vector<Packet>& result)
      : bytes(whole), packet{.time = time}, fragments(waiting), packets(result) {}

  Bytes bytes;
  Packet packet;                  // The innermost so far.
  std::optional<Packet> carrier;  // A tunnel directly over IP, until a packet is found in it.
  size_t ip_headers = 0;
  Fragments& fragments;
  std::vector<Packet>& packets;  // The result: one, and one more for each tunnel over UDP.

  // Past this, a tunnel is left closed, and counts as a flow of its own.
  static constexpr size_t kMostTunnels = 4;
  bool MayOpenTunnel() const { return ip_headers <= kMostTunnels; }

  // Notes a VLAN's or a tunnel's id. The depth keeps VLAN 10 apart from a tunnel with the id 10.
  void EnterSegment(uint32_t id) {
    Path& path = packet.path;
    path.segment = (path.segment + static_cast<uint32_t>(ip_headers) + 1) * 0x9E3779B1 + id;
    ++path.tags;
  }
};

Layer AfterEtherType(uint16_t type);

Layer DecodeEthernet(Frame& frame);
Layer DecodeLoopback(Frame& frame);
Layer DecodeSll(Frame& frame);
Layer DecodeSll2(Frame& frame);
Layer DecodeVlan(Frame& frame);
Layer DecodeVnTag(Frame& frame);
Layer DecodeSnap(Frame& frame);
Layer DecodeMpls(Frame& frame);
Layer DecodePppoe(Frame& frame);
Layer DecodePpp(Frame& frame);

Layer DecodeIp(Frame& frame);
Layer DecodeIpv6Option(Frame& frame);
Layer DecodeIpv6Fragment(Frame& frame);

Layer DecodeTcp(Frame& frame);
Layer DecodeUdp(Frame& frame);
Layer DecodeIcmp(Frame& frame);
Layer DecodeOtherTransport(Frame& frame);

Layer DecodeGre(Frame& frame);
Layer DecodeVxlan(Frame& frame);
Layer DecodeGeneve(Frame& frame);
Layer DecodeGtpU(Frame& frame);

}  // namespace neuropulse
