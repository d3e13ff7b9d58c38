#include <pcap/dlt.h>

#include "decode/layers.h"

namespace neuropulse {
namespace {

// For a header of a fixed size that holds an EtherType.
Layer SkipToType(Bytes& bytes, size_t size, size_t type_at) {
  if (!bytes.Has(size)) return Layer::kTruncated;
  const uint16_t type = bytes.U16(type_at);
  bytes.Skip(size);
  return AfterEtherType(type);
}

}  // namespace

Layer FirstLayer(uint32_t link_type) {
  switch (link_type) {
    case DLT_EN10MB:
      return Layer::kEthernet;
    case DLT_NULL:
    case DLT_LOOP:
      return Layer::kLoopback;
    case DLT_LINUX_SLL:
      return Layer::kSll;
    case DLT_LINUX_SLL2:
      return Layer::kSll2;
    case DLT_NFLOG:
      return Layer::kNflog;
    case DLT_PKTAP:
    case DLT_USER2:  // Apple's own tcpdump writes this for PKTAP.
      return Layer::kPktap;
    case DLT_PPI:
      return Layer::kPpi;
    case DLT_IEEE802_11_RADIO:
      return Layer::kRadiotap;
    case DLT_IEEE802_11:
      return Layer::kWifi;
    case DLT_PPP:
    case DLT_PPP_SERIAL:
      return Layer::kPpp;
    case DLT_PPP_ETHER:
      return Layer::kPppoe;
    case DLT_RAW:
    case kRawInFiles:
    case DLT_IPV4:
    case DLT_IPV6:
      return Layer::kIp;
    default:
      return Layer::kUnreadLink;
  }
}

Layer AfterEtherType(uint16_t type) {
  constexpr uint16_t kLongestLength = 1500;  // IEEE 802.3 has a length in the type's place.
  switch (type) {
    case 0x0800:
    case 0x86DD:
      return Layer::kIp;
    case 0x8100:
    case 0x88A8:
    case 0x9100:
      return Layer::kVlan;
    case 0x8926:
      return Layer::kVnTag;
    case 0x8988:
      return Layer::kTimeTag;
    case 0x8847:
    case 0x8848:
      return Layer::kMpls;
    case 0x8864:
      return Layer::kPppoe;
    case 0x6558:
      return Layer::kEthernet;
    case 0x88E5:  // MACsec.
      return Layer::kEncrypted;
    case 0x0806:  // ARP.
      return Layer::kNotIp;
    default:
      if (type == 0) return Layer::kUnknown;
      if (type <= kLongestLength) return Layer::kSnap;
      // LLDP, EAPOL, PTP and the industrial protocols all lie in this range.
      return type >= 0x8000 && type <= 0x9000 ? Layer::kNotIp : Layer::kUnknown;
  }
}

Layer DecodeEthernet(Frame& frame) { return SkipToType(frame.bytes, 14, 12); }
Layer DecodeSll(Frame& frame) { return SkipToType(frame.bytes, 16, 14); }
Layer DecodeSll2(Frame& frame) { return SkipToType(frame.bytes, 20, 0); }
Layer DecodeVnTag(Frame& frame) { return SkipToType(frame.bytes, 6, 4); }
Layer DecodeTimeTag(Frame& frame) { return SkipToType(frame.bytes, 8, 6); }  // Cisco's TTag.

// A tag with the id 0 carries only a priority.
Layer DecodeVlan(Frame& frame) {
  const uint32_t id = frame.bytes.Has(2) ? frame.bytes.U16(0) & 0x0FFFU : 0;
  if (id != 0) frame.EnterSegment(id);
  return SkipToType(frame.bytes, 4, 2);
}

Layer DecodeSnap(Frame& frame) {
  Bytes& bytes = frame.bytes;
  const bool has_ether_type = bytes.Has(8) && bytes.U32(0) == 0xAAAA0300 && bytes.U16(4) == 0;
  return has_ether_type ? SkipToType(bytes, 8, 6) : Layer::kNotIp;
}

// The address family is in either byte order, and IPv6's differs between systems.
Layer DecodeLoopback(Frame& frame) {
  if (!frame.bytes.Has(4)) return Layer::kTruncated;
  const int family = frame.bytes.U8(0) | frame.bytes.U8(3);
  frame.bytes.Skip(4);
  return family == 2 || family == 24 || family == 28 || family == 30 ? Layer::kIp : Layer::kNotIp;
}

// Nothing names what follows the last label, so its first four bits have to. Labels are no part of
// the segment, since they change with the route.
Layer DecodeMpls(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(5)) return Layer::kTruncated;
  const bool is_last = (bytes.U8(2) & 1) != 0;
  const int version = bytes.U8(4) >> 4;
  bytes.Skip(4);
  if (!is_last) return Layer::kMpls;
  if (version != 0) return version == 4 || version == 6 ? Layer::kIp : Layer::kNotIp;
  bytes.Skip(4);  // A pseudowire's control word.
  return Layer::kEthernet;
}

Layer DecodePppoe(Frame& frame) {
  frame.bytes.Skip(6);
  return Layer::kPpp;
}

// The address and control bytes may be left out, and so may the protocol's first byte.
Layer DecodePpp(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (bytes.Has(2) && bytes.U16(0) == 0xFF03) bytes.Skip(2);
  if (!bytes.Has(2)) return Layer::kTruncated;
  const bool is_short = (bytes.U8(0) & 1) != 0;
  const uint16_t protocol = is_short ? bytes.U8(0) : bytes.U16(0);
  bytes.Skip(is_short ? 1 : 2);
  if (protocol == 0x0281) return Layer::kMpls;
  return protocol == 0x21 || protocol == 0x57 ? Layer::kIp : Layer::kNotIp;
}

}  // namespace neuropulse
