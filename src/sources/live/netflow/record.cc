#include "sources/live/netflow/record.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/joined_records.h"
#include "sources/logs/log_time.h"

namespace neuropulse::netflow {
namespace {

using std::chrono::milliseconds;

constexpr uint32_t kReverse = 29305;  // RFC 5103.
constexpr uint32_t kCert = 6871;      // YAF's own elements.

// Some exporters send several fields of one meaning, and fill only one.
uint64_t FirstOf(const Record& record, std::initializer_list<Field> fields) {
  for (const Field field : fields) {
    if (record[field] != 0) return record[field];
  }
  return 0;
}

Microseconds FromSeconds(double seconds) {
  return Microseconds(std::llround(1e6 * std::clamp(seconds, 0.0, kLongestSeconds)));
}

// NTP's form: 32 bits of seconds since 1900, which wrap in 2036, and 32 of their fraction.
Microseconds FromNtp(uint64_t time) {
  constexpr uint32_t kSecondsTo1970 = 2'208'988'800;
  const uint32_t seconds = static_cast<uint32_t>(time >> 32) - kSecondsTo1970;
  return std::chrono::seconds(seconds) + Microseconds((time & UINT32_MAX) * 1'000'000 >> 32);
}

// `side` is 0 for the start and 1 for the end.
std::optional<Microseconds> TimeOf(const Record& record, int side, const Circumstances& around) {
  const auto value = [&](Field start) { return record[static_cast<Field>(start + side)]; };
  if (const uint64_t time = value(kStartMilliseconds))
    return FromSeconds(static_cast<double>(time) / 1e3);
  if (const uint64_t time = value(kStartMicroseconds)) return FromNtp(time);
  if (const uint64_t time = value(kStartNanoseconds)) return FromNtp(time);
  if (const uint64_t time = value(kStartSeconds)) return FromSeconds(static_cast<double>(time));
  if (record.has[kStartDelta + side])
    return around.exported - Microseconds(static_cast<uint32_t>(value(kStartDelta)));
  if (!record.has[kStartUptime + side]) return std::nullopt;
  // Uptime wraps after 49 days. If it is unknown, the flow is taken to have just ended.
  const auto now = around.uptime.value_or(
      static_cast<uint32_t>(record[record.has[kEndUptime] ? kEndUptime : kStartUptime]));
  return around.exported -
         milliseconds(static_cast<int32_t>(now - static_cast<uint32_t>(value(kStartUptime))));
}

void SetTimes(const Record& record, const Circumstances& around, Flow& flow) {
  const Microseconds length = milliseconds(static_cast<uint32_t>(record[kDurationMilliseconds]));
  const std::optional<Microseconds> start = TimeOf(record, 0, around);
  Microseconds otherwise = start ? *start + length : around.exported;
  if (record[kEventMilliseconds] != 0)
    otherwise = FromSeconds(static_cast<double>(record[kEventMilliseconds]) / 1e3);
  const Microseconds end = TimeOf(record, 1, around).value_or(otherwise);
  const Microseconds other_end = start.value_or(end - length);
  flow.start = std::max(std::min(end, other_end), Microseconds());  // Some exporters swap the two.
  flow.duration = std::chrono::abs(end - other_end);
}

bool SetAddresses(const Record& record, Flow& flow) {
  const auto& [numbers, four, six] = record.values;
  const bool has_four = record.has[kSource4] && record.has[kTarget4] && four != decltype(four){};
  const bool has_six = record.has[kSource6] && record.has[kTarget6] && six != decltype(six){};
  const bool is_six = has_six && (!has_four || record.has_six_first);
  flow.originator.address =
      is_six ? Address::FromV6(six[0].data()) : Address::FromV4(four[0].data());
  flow.responder.address =
      is_six ? Address::FromV6(six[1].data()) : Address::FromV4(four[1].data());
  return has_four || has_six;
}

void SetPorts(const Record& record, Flow& flow) {
  if (HasPorts(flow.protocol)) {
    flow.originator.port = FirstOf(record, {kSourcePort, kUdpSourcePort, kTcpSourcePort});
    flow.responder.port = FirstOf(record, {kTargetPort, kUdpTargetPort, kTcpTargetPort});
  } else if (IsIcmp(flow.protocol)) {
    const bool is_split = record.has[kIcmpType] || record.has[kIcmp6Type];
    const uint64_t both = is_split ? FirstOf(record, {kIcmpType, kIcmp6Type}) << 8 |
                                         (FirstOf(record, {kIcmpCode, kIcmp6Code}) & 0xFF)
                                   : FirstOf(record, {kIcmpBoth, kIcmp6Both, kTargetPort});
    SetIcmp(flow, both >> 8 & 0xFF, both & 0xFF);
  }
}

// In IPFIX, the elements 23 and 24 count the same packets again as they leave a middlebox. Some
// exporters of version 9 use them for the reply, whose packets differ in size or are more.
bool CountsReplyAsOutgoing(const Record& record, const FlowEnd& from, const Circumstances& around) {
  const uint64_t packets = record[kOutPackets];
  if (around.is_ipfix || packets == 0 || record[kOutBytes] == from.ip_bytes) return false;
  return packets > from.packets || record[kOutBytes] / packets != from.ip_bytes / from.packets;
}

// A firewall's elements 231 and 232 count only the payload.
void AddHeaders(const Flow& flow, FlowEnd& end) {
  constexpr uint64_t kMost = uint64_t{1} << 56;  // So the sum cannot overflow.
  end.ip_bytes =
      std::min(end.ip_bytes, kMost) + std::min(end.packets, kMost) * UsualHeaderBytes(flow);
}

bool CountsPayload(const Record& record) {
  return record.has[kInitiatorBytes] && FirstOf(record, {kBytes, kTotalBytes}) == 0;
}

void SetCounts(const Record& record, const Circumstances& around, Flow& flow) {
  FlowEnd& from = flow.originator;
  FlowEnd& to = flow.responder;
  from.packets = FirstOf(record, {kPackets, kTotalPackets, kInitiatorPackets, kOutPackets});
  from.ip_bytes = FirstOf(record, {kBytes, kTotalBytes, kInitiatorBytes, kOutBytes});
  to.packets = FirstOf(record, {kReversePackets, kReverseTotalPackets, kResponderPackets});
  // Huawei gives the number of the responder's bytes another meaning.
  to.ip_bytes = FirstOf(record, {kReverseBytes, kReverseTotalBytes,
                                 record.has[kInitiatorBytes] ? kResponderBytes : kReverseBytes});
  if (to.packets == 0 && CountsReplyAsOutgoing(record, from, around)) {
    to.packets = record[kOutPackets];
    to.ip_bytes = record[kOutBytes];
  }
  for (FlowEnd* end : {&from, &to}) {
    constexpr uint64_t kLargePacket = 1000;  // For firewalls that count only bytes.
    if (end->packets == 0 && end->ip_bytes > 0) end->packets = 1 + end->ip_bytes / kLargePacket;
    if (CountsPayload(record)) AddHeaders(flow, *end);
  }
  constexpr uint64_t kDenied = 3;
  if (from.ip_bytes == 0 && FirstOf(record, {kFirewallEvent, kOldFirewallEvent}) == kDenied) {
    from.packets = std::max<uint64_t>(from.packets, 1);
    from.ip_bytes = UsualHeaderBytes(flow);
  }
}

void Scale(FlowEnd& end, double rate) {
  for (uint64_t* count : {&end.packets, &end.ip_bytes})
    *count = std::llround(std::min(static_cast<double>(*count) * rate, 1e18));
}

}  // namespace

const std::array<Element, kFields>& Elements() {
  // clang-format off
  static constexpr auto kAll = std::to_array<Element>(
      {{1}, {2}, {85}, {86}, {23}, {24}, {231}, {298}, {232}, {299},  // Counts
       {1, kReverse}, {2, kReverse}, {85, kReverse}, {86, kReverse},  // Those of the reply
       {4}, {6}, {6, kReverse},                                       // Protocol and flags
       {14, kCert}, {15, kCert}, {16398, kCert}, {16399, kCert},      // YAF's flags
       {7}, {11}, {180}, {181}, {182}, {183},                         // Ports
       {32}, {139}, {176}, {177}, {178}, {179},                       // ICMP
       {22}, {21}, {150}, {151}, {152}, {153},                        // Starts and ends
       {154}, {155}, {156}, {157}, {158}, {159},
       {160}, {161}, {323},                                           // Other times
       {233}, {40005},                                                // Firewalls
       {48}, {302}, {34}, {50}, {305}, {306}, {309}, {310},           // Sampling
       {8}, {12}, {27}, {28}});
  // clang-format on
  return kAll;
}

std::optional<double> Record::SamplingRate() const {
  const auto number = [&](Field field) { return static_cast<double>((*this)[field]); };
  if (number(kSampleSize) > 0 && number(kPopulation) > 0)
    return std::max(1.0, number(kPopulation) / number(kSampleSize));
  if (number(kPacketInterval) > 0) {
    return has[kPacketSpace] ? 1 + number(kPacketSpace) / number(kPacketInterval)
                             : number(kPacketInterval);
  }
  const uint64_t interval = FirstOf(*this, {kRandomInterval, kSamplingInterval});
  return interval > 0 ? std::optional(static_cast<double>(interval)) : std::nullopt;
}

std::optional<uint64_t> Record::Sampler() const {
  return has[kSampler] || has[kSelector] ? std::optional(FirstOf(*this, {kSelector, kSampler}))
                                         : std::nullopt;
}

std::optional<Flow> ToFlow(const Record& record, const Circumstances& circumstances) {
  Flow flow{.protocol =
                record.has[kProtocol] ? static_cast<uint8_t>(record[kProtocol]) : kUnnamedProtocol};
  if (!SetAddresses(record, flow)) return std::nullopt;
  SetCounts(record, circumstances, flow);
  Scale(flow.originator, circumstances.sampling_rate);
  Scale(flow.responder, circumstances.sampling_rate);
  if (flow.originator.packets + flow.responder.packets == 0) return std::nullopt;
  flow.sampling_rate = static_cast<float>(circumstances.sampling_rate);
  SetPorts(record, flow);
  SetTimes(record, circumstances, flow);
  if (flow.protocol == kTcp) {
    flow.history = LettersOf(record[kFlags] | record[kInitialFlags] | record[kLaterFlags]);
    if (record.has[kReverseFlags] || record.has[kReverseInitialFlags]) {
      flow.history +=
          kReplyFlagsFollow + LettersOf(record[kReverseFlags] | record[kReverseInitialFlags] |
                                        record[kReverseLaterFlags]);
    }
  }
  if (CountsPayload(record)) flow.history += kDirectionIsKnown;
  return flow;
}

}  // namespace neuropulse::netflow
