// IEEE 802.11.
#include "decode/layers.h"

namespace neuropulse {
namespace {

constexpr size_t kSubframeHeader = 14;

bool HasSnapAt(const Bytes& bytes, size_t at) {
  return bytes.Has(at + 6) && bytes.U32(at) == 0xAAAA0300 && bytes.U16(at + 4) == 0;
}

}  // namespace

Layer DecodeWifi(Frame& frame) {
  constexpr size_t kCipherHeader = 8;
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(2)) return Layer::kTruncated;
  const uint8_t kind = bytes.U8(0);
  const uint8_t flags = bytes.U8(1);
  if ((kind & 0x03) != 0) return Layer::kUnknown;   // The version.
  if ((kind & 0x4C) != 0x08) return Layer::kNotIp;  // Management, control, or no data.
  const bool has_qos = (kind & 0x80) != 0;
  const size_t qos_at = (flags & 0x03) == 0x03 ? 30 : 24;  // Bridges add a fourth address.
  size_t size = qos_at;
  if (has_qos) size += (flags & 0x80) != 0 ? 6 : 2;  // The bit announces the HT control field.
  if (frame.has_padded_header) size = (size + 3) / 4 * 4;
  if (!bytes.Has(size + 8)) return Layer::kTruncated;
  const bool has_subframes = has_qos && (bytes.U8(qos_at) & 0x80) != 0;
  // A driver that decrypts may leave the frame marked as protected, and its cipher's header too.
  const size_t snap_at = size + (has_subframes ? kSubframeHeader : 0);
  if ((flags & 0x40) != 0 && !HasSnapAt(bytes, snap_at)) {
    if (!HasSnapAt(bytes, snap_at + kCipherHeader)) return Layer::kEncrypted;
    size += kCipherHeader;
  }
  bytes.Skip(size);
  return has_subframes ? Layer::kWifiSubframe : Layer::kSnap;
}

// Each has two addresses and a length, and is padded to four bytes. A checksum may follow the last.
Layer DecodeWifiSubframe(Frame& frame) {
  Bytes& bytes = frame.bytes;
  if (!bytes.Has(kSubframeHeader)) return Layer::kTruncated;
  const size_t size = kSubframeHeader + bytes.U16(12);
  Bytes later = bytes;
  later.Skip((size + 3) / 4 * 4);
  if (later.length() > kSubframeHeader) frame.later_subframes = later;
  bytes.SetLength(size);
  bytes.Skip(kSubframeHeader);
  return Layer::kSnap;
}

}  // namespace neuropulse
