#include "decode/protocols/stream_reader.h"

#include <algorithm>
#include <utility>

#include "decode/protocols/dns.h"
#include "decode/protocols/http.h"
#include "decode/protocols/tls.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

bool StartsMessage(ByteSpan bytes) {
  return StartsHello(bytes) || StartsRequest(TextOf(bytes)) || ReadStatus(TextOf(bytes)) != 0;
}

}  // namespace

size_t StreamReader::ReadTls(ByteSpan bytes, const Reading& reading) {
  Direction& direction = reading.direction;
  const std::vector<uint8_t> handshake = HandshakeOf(bytes);
  direction.phase = kPartOfMessage;
  if (!HasWholeMessage(handshake) && !reading.is_final) return 0;
  std::optional<TlsEvent> hello = ReadHello(handshake, /*is_quic=*/false);
  const bool is_clients = hello && handshake[0] == kClientHello;
  // What a web server sends is a body, whatever it looks like.
  if (is_clients && direction.gave_status) hello.reset();
  direction.phase = hello ? kEncrypted : kOtherData;
  if (hello && (is_clients || hello->version != 0))
    reading.found.push_back({std::move(*hello), is_clients});
  return 0;
}

size_t StreamReader::ReadHttp(ByteSpan bytes, const Reading& reading) {
  const std::string_view text = TextOf(bytes);
  const size_t length = HeadLength(text, reading.searched);
  if (length == 0 && !reading.is_final) {
    // The first line shows whether it is HTTP at all.
    const size_t end = text.find('\n');
    const bool is_other = end != std::string_view::npos && end >= reading.searched &&
                          !ReadRequest(text.substr(0, end + 1), /*is_whole=*/false);
    reading.direction.phase = is_other ? kOtherData : kPartOfMessage;
    return 0;
  }
  std::optional<HttpRequest> request =
      ReadRequest(length > 0 ? text.substr(0, length) : text, length > 0);
  reading.direction.phase = kOtherData;
  if (!request) return 0;
  is_pipelined_ |= std::exchange(awaits_status_, true);
  reading.found.push_back({std::move(request->event)});
  if (length == 0) return 0;
  reading.direction.phase = kNextMessage;
  return std::min<uint64_t>(request->bytes, INT32_MAX);
}

size_t StreamReader::ReadDnsOverTcp(ByteSpan bytes, const Reading& reading) {
  Cursor cursor(bytes);
  const size_t length = cursor.U16();
  const ByteSpan message = cursor.Take(length);
  reading.direction.phase = kPartOfMessage;
  if (cursor.is_cut() && !reading.is_final) return 0;
  DnsMessage dns = ReadDns(message);
  is_dns_ |= dns.is_exact || (reading.is_dns_port && !dns.lookups.empty());
  reading.direction.phase = is_dns_ ? kNextMessage : kOtherData;
  if (!is_dns_) return 0;
  for (DnsEvent& lookup : dns.lookups)
    reading.found.push_back({std::move(lookup), !dns.is_response});
  return 2 + length;
}

size_t StreamReader::ReadMessage(ByteSpan bytes, const Reading& reading) {
  constexpr size_t kEnoughToTell = 2 + kDnsHeaderBytes + 1;
  Direction& direction = reading.direction;
  if (StartsHello(bytes)) return ReadTls(bytes, reading);
  if (!direction.gave_status && StartsRequest(TextOf(bytes))) return ReadHttp(bytes, reading);
  if (const uint16_t status = ReadStatus(TextOf(bytes))) {
    direction.gave_status = true;
    const bool is_interim = status < 200 && status != 101;
    if (!is_interim && std::exchange(awaits_status_, false) && !is_pipelined_)
      reading.found.push_back({HttpEvent{.status = status}, /*is_from_client=*/false});
  } else if (direction.phase != kOtherData || is_dns_ || reading.is_dns_port) {
    if (bytes.size() >= kEnoughToTell && MayBeDns(bytes.subspan(2)))
      return ReadDnsOverTcp(bytes, reading);
    if (bytes.size() < kEnoughToTell && !reading.is_final && direction.phase != kOtherData)
      return 0;
  }
  direction.phase = kOtherData;
  return 0;
}

size_t StreamReader::ReadMessages(ByteSpan bytes, Reading reading) {
  size_t used = 0;
  while (used < bytes.size()) {
    const size_t length = ReadMessage(bytes.subspan(used), reading);
    if (length == 0) break;
    used += length;
    reading.searched = 0;
  }
  return used;
}

std::pair<ByteSpan, size_t> StreamReader::Direction::Place(size_t offset, ByteSpan bytes,
                                                           ReassemblyPool& pool) {
  constexpr uint8_t kEarlySegments = 16;
  if (pieces && pieces->empty()) phase = kOtherData;  // The pool has taken its room.
  // A hello after STARTTLS comes early, and its second half may overtake the first.
  if (early_segments < kEarlySegments) {
    ++early_segments;
    if (phase == kOtherData && offset > 0 && !pieces && !gave_status) phase = kNextMessage;
  }
  size_t searched = pieces && phase == kPartOfMessage ? pieces->Whole().size() : 0;
  if (phase == kOtherData || offset >= Reassembly::kMostBytes ||
      (offset > searched && StartsMessage(bytes))) {
    if (pieces) pieces->Drop(offset);
    if (pieces && pieces->empty()) pieces.reset();
    phase = kOtherData;
    next += std::exchange(offset, 0);
    searched = 0;
  }
  if (offset == 0 && !pieces) {
    segments = 0;
    return {bytes, 0};
  }
  if (!pieces) pieces = std::make_unique<Reassembly>(pool);
  pieces->Add(offset, bytes);
  ++segments;
  return {pieces->Whole(), searched};
}

void StreamReader::Direction::KeepRest(ByteSpan bytes, size_t used, uint32_t segment_end,
                                       ReassemblyPool& pool) {
  next += used;
  if (used > 0 || phase >= kOtherData) segments = 0;
  if (phase >= kOtherData) {
    if (static_cast<int32_t>(segment_end - next) > 0) next = segment_end;
    pieces.reset();
  } else if (pieces) {
    pieces->Drop(used);
    if (pieces->empty()) pieces.reset();
  } else if (used < bytes.size()) {
    pieces = std::make_unique<Reassembly>(pool);
    pieces->Add(0, bytes.subspan(used));
  }
}

void StreamReader::Add(const Packet& packet, bool from_originator, ReassemblyPool& pool,
                       std::vector<FoundEvent>& found) {
  Direction& direction = directions_[from_originator ? 0 : 1];
  const bool is_syn = (packet.flags & kSyn) != 0;
  const uint32_t sequence = packet.sequence + (is_syn ? 1 : 0);
  if (direction.phase == kUnseen && (is_syn || packet.payload_bytes > 0)) {
    direction.next = sequence;
    direction.phase = kFirstByte;
  }
  if (packet.payload_bytes == 0 || direction.phase == kEncrypted || (packet.flags & kRst) != 0)
    return;
  const int64_t ahead = static_cast<int32_t>(sequence - direction.next);
  if (ahead + packet.payload_bytes <= 0) return;
  const size_t offset = std::max<int64_t>(ahead, 0);
  const size_t repeated = std::min<size_t>(offset - ahead, packet.payload.size());
  const auto [bytes, searched] = direction.Place(offset, packet.payload.subspan(repeated), pool);
  // The count bounds the work of reading a message's start again with each segment.
  const bool is_final = packet.payload.size() < packet.payload_bytes ||
                        direction.segments == UINT8_MAX || bytes.size() >= Reassembly::kMostBytes;
  const bool is_dns_port = packet.source_port == 53 || packet.destination_port == 53;
  const size_t used = ReadMessages(bytes, {direction, found, is_dns_port, is_final, searched});
  if (is_final && direction.phase != kEncrypted && used <= bytes.size())
    direction.phase = kOtherData;
  direction.KeepRest(bytes, used, sequence + packet.payload_bytes, pool);
}

}  // namespace neuropulse
