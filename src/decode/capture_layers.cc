// Headers that were never on the wire: a capturing system puts them before each packet.
#include "decode/layers.h"

namespace neuropulse {

// Attributes follow a header of four bytes. Their lengths and types are in the writer's byte order,
// which shows in the first type, since that is a small number.
Layer DecodeNflog(Frame& frame) {
  constexpr uint16_t kPacketHeader = 1;
  constexpr uint16_t kPayload = 9;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(8)) return Layer::kTruncated;
  const bool is_little = bytes.U8(6) != 0;
  const auto read = [&](size_t at) { return is_little ? bytes.Little16(at) : bytes.U16(at); };
  const bool is_ip = bytes.U8(0) == 2 || bytes.U8(0) == 10;  // Linux's address families.
  Layer next = is_ip ? Layer::kIp : Layer::kUnknown;
  for (bytes.Skip(4); bytes.Has(4);) {
    const size_t size = read(0);
    if (size < 4) return Layer::kMalformed;
    if (read(2) == kPayload) {
      bytes.SetLength(size);
      bytes.Skip(4);
      return next;
    }
    if (!is_ip && read(2) == kPacketHeader && bytes.Has(6)) next = AfterEtherType(bytes.U16(4));
    bytes.Skip((size + 3) / 4 * 4);
  }
  return Layer::kTruncated;
}

Layer DecodePktap(Frame& frame) {
  constexpr uint32_t kPacketFollows = 1;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(12)) return Layer::kTruncated;
  const size_t size = bytes.Little32(0);
  if (size < 12 || size > bytes.length()) return Layer::kMalformed;
  if (bytes.Little32(4) != kPacketFollows) return Layer::kNotIp;
  const Layer next = FirstLayer(bytes.Little32(8));
  bytes.Skip(size);
  return next;
}

Layer DecodePpi(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(8)) return Layer::kTruncated;
  if (bytes.U8(0) != 0 || bytes.Little16(2) < 8) return Layer::kMalformed;
  const Layer next = FirstLayer(bytes.Little32(4));
  bytes.Skip(bytes.Little16(2));
  return next;
}

// Words of bits say which fields follow them. Only the radio's clock can come before the flags.
Layer DecodeRadiotap(Frame& frame) {
  constexpr uint32_t kHasClock = 1;
  constexpr uint32_t kHasFlags = 2;
  constexpr uint8_t kPadded = 0x20;
  constexpr uint8_t kBadChecksum = 0x40;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(8)) return Layer::kTruncated;
  const size_t size = bytes.Little16(2);
  if (bytes.U8(0) != 0 || size < 8 || size > bytes.length()) return Layer::kMalformed;
  if (!bytes.Has(size)) return Layer::kTruncated;
  size_t at = 8;
  while (at + 4 <= size && (bytes.U8(at - 1) & 0x80) != 0) at += 4;
  if ((bytes.Little32(4) & kHasClock) != 0) at = (at + 7) / 8 * 8 + 8;
  const uint8_t flags = (bytes.Little32(4) & kHasFlags) != 0 && at < size ? bytes.U8(at) : 0;
  if ((flags & kBadChecksum) != 0) return Layer::kBadRadio;
  frame.has_padded_header = (flags & kPadded) != 0;
  bytes.Skip(size);
  return bytes.length() == 0 ? Layer::kNotIp : Layer::kWifi;
}

}  // namespace neuropulse
