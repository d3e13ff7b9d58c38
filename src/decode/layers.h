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
  kNflog,
  kPktap,
  kPpi,
  kRadiotap,
  kWifi,
  kWifiSubframe,
  kVlan,
  kVnTag,
  kTimeTag,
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
  kTzsp,
  kHpErm,
  // These end a frame.
  kDone,
  kNotIp,     // A network has such frames beside IP, as those of ARP.
  kUnknown,   // Its EtherType is none that is commonly used.
  kBadRadio,  // It was damaged in the air, so its sender will repeat it.
  // These are faults.
  kTruncated,  // The capture lacks part of a header.
  kMalformed,
  kTooDeep,
  kEncrypted,
  kHiddenIp,  // It has an IP packet to which its headers do not lead.
  kUnreadLink,
  kCount,
};

// The state of decoding one frame.
struct Frame {
  // Unlike braces around its fields, this does not fill the empty `carrier` with zeros.
  Frame(Microseconds time, Bytes whole, Fragments& waiting, std::vector<Packet>& result)
      : bytes(whole), packet{.time = time}, fragments(waiting), packets(result) {}

  Bytes bytes;
  Packet packet;                  // The innermost so far.
  std::optional<Packet> carrier;  // A tunnel directly over IP, until a packet is found in it.
  std::optional<size_t> mirror;   // Which of `packets` is a datagram of TZSP or HP ERM.
  size_t ip_headers = 0;
  bool has_padded_header = false;  // Some Wi-Fi drivers pad the 802.11 header to four bytes.
  Bytes later_subframes;           // Wi-Fi puts several packets in one frame.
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

inline constexpr uint32_t kRawInFiles = 101;  // libpcap has another number for this link type.

// The first layer of frames with this link type, as files or libpcap number it.
Layer FirstLayer(uint32_t link_type);
Layer AfterEtherType(uint16_t type);
// Whether an IP packet begins there, as its length or its checksum shows.
bool HasIpAt(const Bytes& bytes, size_t at);

Layer DecodeEthernet(Frame& frame);
Layer DecodeLoopback(Frame& frame);
Layer DecodeSll(Frame& frame);
Layer DecodeSll2(Frame& frame);
Layer DecodeVlan(Frame& frame);
Layer DecodeVnTag(Frame& frame);
Layer DecodeTimeTag(Frame& frame);
Layer DecodeSnap(Frame& frame);
Layer DecodeMpls(Frame& frame);
Layer DecodePppoe(Frame& frame);
Layer DecodePpp(Frame& frame);

Layer DecodeNflog(Frame& frame);
Layer DecodePktap(Frame& frame);
Layer DecodePpi(Frame& frame);

Layer DecodeRadiotap(Frame& frame);
Layer DecodeWifi(Frame& frame);
Layer DecodeWifiSubframe(Frame& frame);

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
Layer DecodeTzsp(Frame& frame);
Layer DecodeHpErm(Frame& frame);

}  // namespace neuropulse
