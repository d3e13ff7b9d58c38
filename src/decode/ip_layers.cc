#include "decode/layers.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

constexpr uint8_t kRouting = 43;
constexpr uint8_t kGre = 47;
constexpr uint8_t kAuthentication = 51;

Layer AfterIp(Frame& frame) {
  const bool is_v6 = !frame.packet.source.is_v4();
  switch (frame.packet.protocol) {
    case kTcp:
      return Layer::kTcp;
    case kUdp:
      return Layer::kUdp;
    case kIcmp:
    case kIcmp6:
      return Layer::kIcmp;
    case 4:
    case 41:
    case kGre:
      if (!frame.MayOpenTunnel()) return Layer::kOtherTransport;
      frame.carrier = frame.packet;
      return frame.packet.protocol == kGre ? Layer::kGre : Layer::kIp;
    case 0:
    case kRouting:
    case kAuthentication:
    case 60:
      return is_v6 ? Layer::kIpv6Option : Layer::kOtherTransport;
    case 44:
      return is_v6 ? Layer::kIpv6Fragment : Layer::kOtherTransport;
    default:
      return Layer::kOtherTransport;
  }
}

Layer AfterFragment(const Fragment& fragment, Frame& frame) {
  const bool is_whole = fragment.offset == 0 && fragment.is_last;
  return is_whole || frame.fragments.Add(fragment, frame.packet, frame.bytes) ? AfterIp(frame)
                                                                              : Layer::kDone;
}

// A sender that leaves segmentation to its network card is captured with a length of zero.
Layer DecodeIpv4(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(20)) return Layer::kTruncated;
  const size_t header = 4 * (bytes.U8(0) & 0x0F);
  if (bytes.U16(2) != 0) bytes.SetLength(bytes.U16(2));
  if (header < 20 || bytes.length() < header) return Layer::kMalformed;
  Packet& packet = frame.packet;
  packet.source = Address::FromV4(bytes.At(12));
  packet.destination = Address::FromV4(bytes.At(16));
  packet.protocol = bytes.U8(9);
  packet.ip_bytes = static_cast<uint32_t>(bytes.length());
  packet.digest = bytes.U16(4);
  packet.path.hop_limits += bytes.U8(8);
  const Fragment fragment{.id = bytes.U16(4),
                          .offset = 8 * (bytes.U16(6) & 0x1FFFU),
                          .is_last = (bytes.U16(6) & 0x2000) == 0};
  bytes.Skip(header);
  return AfterFragment(fragment, frame);
}

Layer DecodeIpv6(Frame& frame) {
  constexpr uint8_t kNoNextHeader = 59;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(40)) return Layer::kTruncated;
  if (bytes.U16(4) != 0 || bytes.U8(6) == kNoNextHeader) bytes.SetLength(40 + bytes.U16(4));
  Packet& packet = frame.packet;
  packet.source = Address::FromV6(bytes.At(8));
  packet.destination = Address::FromV6(bytes.At(24));
  packet.protocol = bytes.U8(6);
  packet.ip_bytes = static_cast<uint32_t>(bytes.length());
  packet.path.hop_limits += bytes.U8(7);
  bytes.Skip(40);
  return AfterIp(frame);
}

}  // namespace

bool HasIpAt(const Bytes& bytes, size_t at) {
  if (!bytes.Has(at + 20)) return false;
  const size_t length = bytes.length() - at;
  if (bytes.U8(at) >> 4 == 6) return length > 40 && bytes.U16(at + 4) == length - 40;
  if (bytes.U8(at) != 0x45) return false;
  uint32_t sum = 0;
  for (size_t word = 0; word < 20; word += 2) sum += bytes.U16(at + word);
  return bytes.U16(at + 2) == length || sum % 0xFFFF == 0;
}

Layer DecodeIp(Frame& frame) {
  if (!frame.bytes.Has(1)) return Layer::kTruncated;
  if (++frame.ip_headers > 1) frame.packet = {.time = frame.packet.time, .path = frame.packet.path};
  const int version = frame.bytes.U8(0) >> 4;
  if (version == 4) return DecodeIpv4(frame);
  return version == 6 ? DecodeIpv6(frame) : Layer::kMalformed;
}

Layer DecodeIpv6Option(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(2)) return Layer::kTruncated;
  const size_t size =
      frame.packet.protocol == kAuthentication ? 4 * (bytes.U8(1) + 2) : 8 * (bytes.U8(1) + 1);
  if (bytes.length() < size) return Layer::kMalformed;
  // A source route that has hops left lists the true destination last.
  if (frame.packet.protocol == kRouting && size >= 24 && bytes.Has(size) && bytes.U8(2) <= 2 &&
      bytes.U8(3) > 0) {
    frame.packet.destination = Address::FromV6(bytes.At(size - 16));
  }
  frame.packet.protocol = bytes.U8(0);
  bytes.Skip(size);
  return AfterIp(frame);
}

Layer DecodeIpv6Fragment(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(8)) return Layer::kTruncated;
  const Fragment fragment{
      .id = bytes.U32(4), .offset = bytes.U16(2) & 0xFFF8U, .is_last = (bytes.U8(3) & 1) == 0};
  frame.packet.protocol = bytes.U8(0);
  frame.packet.digest = fragment.id & 0xFFFF;
  frame.packet.ip_bytes -= 8;  // The whole datagram has no such header.
  bytes.Skip(8);
  return AfterFragment(fragment, frame);
}

}  // namespace neuropulse
