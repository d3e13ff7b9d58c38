// Anything may be sent to a tunnel's UDP port, so a header that does not fit is no error there.
#include "decode/layers.h"

namespace neuropulse {
namespace {

Layer EnterMirror(Frame& frame, size_t header, Layer next) {
  frame.mirror = frame.packets.size() - 1;
  frame.bytes.Skip(header);
  return next;
}

}  // namespace

Layer DecodeGre(Frame& frame) {
  constexpr uint16_t kErspanTwo = 0x88BE;  // Type I has this too, without a sequence number.
  constexpr uint16_t kErspanThree = 0x22EB;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(4)) return Layer::kOtherTransport;
  const uint16_t flags = bytes.U16(0);
  const uint16_t type = bytes.U16(2);
  const bool has_sequence = (flags & 0x1000) != 0;
  const bool has_key = (flags & 0x2000) != 0;
  const size_t key_at = (flags & 0x8000) != 0 ? 8 : 4;
  const size_t gre_size = key_at + 4 * (has_key + has_sequence);
  size_t size = gre_size;
  Layer next = AfterEtherType(type);
  if (type == kErspanTwo) {
    size += has_sequence ? 8 : 0;
    next = Layer::kEthernet;
  } else if (type == kErspanThree) {
    if (!bytes.Has(size + 12)) return Layer::kTruncated;
    size += (bytes.U8(size + 11) & 1) != 0 ? 20 : 12;
    next = Layer::kEthernet;
  }
  // What cannot be opened, such as PPTP's encrypted frames, counts for the tunnel's own ends.
  if (next >= Layer::kDone || next == Layer::kSnap) return Layer::kOtherTransport;
  if (has_key && bytes.Has(key_at + 4)) frame.EnterSegment(bytes.U32(key_at));
  // ERSPAN II and III begin with the mirrored frame's VLAN and the session's id.
  if (size > gre_size && bytes.Has(size)) frame.EnterSegment(bytes.U32(gre_size) & 0x0FFF03FF);
  bytes.Skip(size);
  return next;
}

Layer DecodeVxlan(Frame& frame) {
  if (!frame.bytes.Has(8) || (frame.bytes.U8(0) & 0x08) == 0) return Layer::kDone;
  frame.EnterSegment(frame.bytes.U32(4) >> 8);
  frame.bytes.Skip(8);
  return Layer::kEthernet;
}

Layer DecodeGeneve(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(8) || bytes.U8(0) >> 6 != 0) return Layer::kDone;
  const uint16_t type = bytes.U16(2);
  frame.EnterSegment(bytes.U32(4) >> 8);
  bytes.Skip(8 + 4 * bytes.U8(0));
  return AfterEtherType(type);
}

// 5G puts a PDU session container among the extension headers.
Layer DecodeGtpU(Frame& frame) {
  constexpr uint8_t kUserData = 255;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(12) || bytes.U8(0) >> 4 != 3 || bytes.U8(1) != kUserData) return Layer::kDone;
  const uint8_t flags = bytes.U8(0);
  bool has_extension = (flags & 0x04) != 0 && bytes.U8(11) != 0;
  frame.EnterSegment(bytes.U32(4));
  bytes.Skip((flags & 0x07) != 0 ? 12 : 8);
  while (has_extension) {
    const size_t size = bytes.Has(1) ? 4 * bytes.U8(0) : 4;
    if (size == 0) return Layer::kMalformed;
    if (!bytes.Has(size)) return Layer::kTruncated;
    has_extension = bytes.U8(size - 1) != 0;
    bytes.Skip(size);
  }
  return Layer::kIp;
}

// Tags follow the version, the type and the kind of frame. All but the first two have a length.
Layer DecodeTzsp(Frame& frame) {
  constexpr uint8_t kPadding = 0;
  constexpr uint8_t kEnd = 1;
  constexpr uint16_t kEthernet = 1;
  constexpr uint16_t kWifi = 18;
  const Bytes& bytes = frame.bytes;
  if (!bytes.Has(4) || bytes.U8(0) != 1 || bytes.U8(1) > 1) return Layer::kDone;
  const uint16_t kind = bytes.U16(2);
  if (kind != kEthernet && kind != kWifi) return Layer::kDone;
  for (size_t at = 4; bytes.Has(at + 2);
       at += bytes.U8(at) == kPadding ? 1 : 2 + bytes.U8(at + 1)) {
    if (bytes.U8(at) == kEnd)
      return EnterMirror(frame, at + 1, kind == kWifi ? Layer::kWifi : Layer::kEthernet);
  }
  return Layer::kDone;
}

// Its port is the operator's choice and its 12 bytes have no mark, so the frame in it has to tell.
Layer DecodeHpErm(Frame& frame) {
  constexpr size_t kHeader = 12;
  const Bytes& bytes = frame.bytes;
  size_t type_at = kHeader + 12;
  if (bytes.Has(type_at + 2) && bytes.U16(type_at) == 0x8100) type_at += 4;
  if (!bytes.Has(type_at + 6)) return Layer::kDone;
  const uint16_t type = bytes.U16(type_at);
  const bool is_ip = (type == 0x0800 || type == 0x86DD) && HasIpAt(bytes, type_at + 2);
  const bool is_arp = type == 0x0806 && bytes.U32(type_at + 2) == 0x00010800;
  return is_ip || is_arp ? EnterMirror(frame, kHeader, Layer::kEthernet) : Layer::kDone;
}

}  // namespace neuropulse
