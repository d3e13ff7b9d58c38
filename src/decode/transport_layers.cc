#include "decode/layers.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

void ReadPorts(Frame& frame) {
  frame.packet.source_port = frame.bytes.U16(0);
  frame.packet.destination_port = frame.bytes.U16(2);
}

// TCP has its sequence numbers instead. Its checksum changes where a router lowers a SYN's MSS.
void ReadChecksum(Frame& frame, size_t at) {
  if (frame.bytes.Has(at + 2)) frame.packet.digest |= uint32_t{frame.bytes.U16(at)} << 16;
}

Layer Finish(Frame& frame, size_t header) {
  if (frame.bytes.length() < header) return Layer::kMalformed;
  frame.bytes.Skip(header);
  frame.packet.payload_bytes = static_cast<uint32_t>(frame.bytes.length());
  frame.packet.payload = frame.bytes.captured();
  frame.packets.push_back(frame.packet);
  frame.carrier.reset();
  return Layer::kDone;
}

}  // namespace

Layer DecodeTcp(Frame& frame) {
  const Bytes& bytes = frame.bytes;
  if (!bytes.Has(14)) return Layer::kTruncated;
  ReadPorts(frame);
  frame.packet.sequence = bytes.U32(4);
  frame.packet.acknowledged = bytes.U32(8);
  frame.packet.flags = bytes.U8(13);
  frame.packet.window_is_zero = bytes.Has(16) && bytes.U16(14) == 0;
  const size_t header = 4 * (bytes.U8(12) >> 4);
  if (header < 20) return Layer::kMalformed;
  if ((frame.packet.flags & kSyn) == 0 && bytes.Has(header)) {  // A router may change a SYN's.
    uint32_t digest = bytes.U16(14);
    for (size_t at = 20; at < header; at += 4) digest = digest * 0x9E3779B1 + bytes.U32(at);
    frame.packet.options_digest = digest;
  }
  return Finish(frame, header);
}

Layer DecodeUdp(Frame& frame) {
  constexpr uint16_t kGtpUPort = 2152;
  constexpr uint16_t kLowestErmPort = 7932;
  if (!frame.bytes.Has(4)) return Layer::kTruncated;
  ReadPorts(frame);
  ReadChecksum(frame, 6);
  if (frame.bytes.Has(10)) frame.packet.request_id = frame.bytes.U16(8);
  const Layer result = Finish(frame, 8);
  if (result != Layer::kDone || !frame.MayOpenTunnel()) return result;
  const uint16_t port = frame.packet.destination_port;
  if (port == 4789) return Layer::kVxlan;
  if (port == 6081) return Layer::kGeneve;
  if (port == kGtpUPort || frame.packet.source_port == kGtpUPort) return Layer::kGtpU;
  if (port == 37008) return Layer::kTzsp;
  return port >= kLowestErmPort ? Layer::kHpErm : result;
}

Layer DecodeIcmp(Frame& frame) {
  if (!frame.bytes.Has(2)) return Layer::kTruncated;
  const uint8_t type = frame.bytes.U8(0);
  frame.packet.source_port = type;
  frame.packet.destination_port =
      IcmpPartner(frame.packet.protocol, type).value_or(frame.bytes.U8(1));
  ReadChecksum(frame, 2);
  if (frame.bytes.Has(6)) frame.packet.request_id = frame.bytes.U16(4);
  return Finish(frame, 8);
}

Layer DecodeOtherTransport(Frame& frame) {
  ReadChecksum(frame, frame.packet.protocol == kSctp ? 8 : 6);  // ESP has a counter at 6.
  if (frame.packet.protocol != kSctp) return Finish(frame, frame.bytes.length());
  if (!frame.bytes.Has(4)) return Layer::kTruncated;
  ReadPorts(frame);
  return Finish(frame, 12);
}

}  // namespace neuropulse
