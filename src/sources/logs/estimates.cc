#include "sources/logs/estimates.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "decode/tcp_tracker.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

constexpr std::array<std::pair<char, uint8_t>, 5> kFlagLetters = {
    {{'F', kFin}, {'S', kSyn}, {'R', kRst}, {'P', kPush}, {'A', kAck}}};

uint64_t IpHeaderBytes(const Flow& flow) { return flow.originator.address.is_v4() ? 20 : 40; }

// `bytes` less `each` for each packet, but no fewer than `least` for each. A log's numbers can be
// anything, so no product is formed that could overflow.
uint64_t Without(uint64_t bytes, uint64_t packets, uint64_t each, uint64_t least) {
  if (packets == 0 || bytes / packets < least) return bytes;
  return bytes / packets < each + least ? least * packets : bytes - each * packets;
}

// Stands for the packets of `end` that had the flag `step`, if there were any.
std::optional<Packet> PacketWith(uint8_t step, uint8_t flags, const FlowEnd& end,
                                 bool is_originator) {
  if ((flags & step) == 0) return std::nullopt;
  // The ACK bit of a SYN or a reset is no packet of its own.
  const uint64_t controls = std::popcount<uint8_t>(flags & (kSyn | kRst));
  if (step == kAck && (flags & (kPush | kFin)) == 0 && end.packets <= controls) return std::nullopt;
  const bool opens = step == kSyn && is_originator;
  const bool follows_data = step == kFin && (flags & kPush) != 0;
  return Packet{.payload_bytes = step == kPush ? 1U : 0U,
                .flags = static_cast<uint8_t>(step | (opens ? 0 : flags & kAck)),
                .sequence = step == kSyn ? 0U : 1U + follows_data};
}

// Data in packets that are too small for timestamps shows that the connection has none.
void FindSmallData(FlowEnd& end, uint8_t flags, uint64_t bare_header) {
  if (end.payload_bytes > 0 || (flags & (kAck | kPush)) != (kAck | kPush)) return;
  end.payload_bytes = Without(end.ip_bytes, end.packets, bare_header, 0);
}

// Without flags, only sizes and counts show whether there was data.
void EstimateWithoutFlags(Flow& flow) {
  constexpr uint64_t kLongestOptions = 24;  // Of a SYN.
  const uint64_t bare = LeastHeaderBytes(flow);
  const auto averages_under = [](const FlowEnd& end, uint64_t size) {
    return end.packets > 0 && end.ip_bytes / end.packets < size;
  };
  // An end with more packets than a handshake and a close has sent or acknowledged something.
  const bool is_short = std::min(flow.originator.packets, flow.responder.packets) <= 3;
  const bool has_timestamps = !averages_under(flow.originator, UsualHeaderBytes(flow)) &&
                              !averages_under(flow.responder, UsualHeaderBytes(flow));
  flow.state = FlowState::kUnknown;
  for (FlowEnd* end : {&flow.originator, &flow.responder}) {
    if (!has_timestamps) end->payload_bytes = Without(end->ip_bytes, end->packets, bare, 0);
    if (is_short && averages_under(*end, bare + kLongestOptions + 1)) end->payload_bytes = 0;
  }
}

// Plays the flags to the meter's own tracker, in the order in which a connection uses them.
void EstimateTcpState(Flow& flow, uint8_t originator_flags, uint8_t responder_flags) {
  if ((originator_flags | responder_flags) == 0) return EstimateWithoutFlags(flow);
  FindSmallData(flow.originator, originator_flags, LeastHeaderBytes(flow));
  FindSmallData(flow.responder, responder_flags, LeastHeaderBytes(flow));
  if (CarriesData(flow.originator)) originator_flags |= kPush;  // Data need not be pushed.
  if (CarriesData(flow.responder)) responder_flags |= kPush;
  TcpTracker tracker;
  for (const uint8_t step : {kSyn, kAck, kPush, kFin, kRst}) {
    if (const auto packet = PacketWith(step, originator_flags, flow.originator, true))
      tracker.Add(*packet, true, flow.history);
    if (const auto packet = PacketWith(step, responder_flags, flow.responder, false))
      tracker.Add(*packet, false, flow.history);
  }
  Flow tracked;
  tracker.Describe(tracked);
  flow.state = tracked.state;
  // What the header estimate left over was options.
  if (((originator_flags | responder_flags) & kPush) == 0 && flow.state != FlowState::kOth) {
    flow.originator.payload_bytes = flow.responder.payload_bytes = 0;
  }
}

}  // namespace

uint64_t LeastHeaderBytes(const Flow& flow) {
  return IpHeaderBytes(flow) + (flow.protocol == kTcp ? 20 : 8);
}

// TCP mostly has timestamps.
uint64_t UsualHeaderBytes(const Flow& flow) {
  return IpHeaderBytes(flow) + (flow.protocol == kTcp ? 32 : 8);
}

void RemoveLinkHeaders(Flow& flow) {
  const uint64_t least = LeastHeaderBytes(flow);
  for (FlowEnd* end : {&flow.originator, &flow.responder}) {
    end->ip_bytes = Without(end->ip_bytes, end->packets, 14, least);
  }
}

void EstimatePayload(Flow& flow) {
  if (!HasPorts(flow.protocol) && !IsIcmp(flow.protocol)) return;
  const uint64_t header = UsualHeaderBytes(flow);
  for (FlowEnd* end : {&flow.originator, &flow.responder}) {
    end->payload_bytes = Without(end->ip_bytes, end->packets, header, 0);
  }
}

bool CarriesData(const FlowEnd& end) { return end.packets > 0 && end.ip_bytes / end.packets > 100; }

uint8_t FlagsOf(std::string_view letters) {
  uint8_t flags = 0;
  for (const auto& [letter, flag] : kFlagLetters) {
    if (letters.find(letter) != std::string_view::npos) flags |= flag;
  }
  return flags;
}

std::string LettersOf(uint8_t flags) {
  std::string letters;
  for (const auto& [letter, flag] : kFlagLetters) {
    if ((flags & flag) != 0) letters += letter;
  }
  return letters;
}

void EstimateState(Flow& flow, uint8_t originator_flags, uint8_t responder_flags) {
  if (flow.protocol == kTcp) return EstimateTcpState(flow, originator_flags, responder_flags);
  flow.state = StateWithoutHandshake(flow);
  if (flow.protocol == kUdp && flow.originator.packets > 0) flow.history += 'D';
  if (flow.protocol == kUdp && flow.responder.packets > 0) flow.history += 'd';
}

void SetIcmp(Flow& flow, uint8_t type, uint8_t code) {
  flow.originator.port = type;
  flow.responder.port = IcmpPartner(flow.protocol, type).value_or(code);
}

}  // namespace neuropulse
