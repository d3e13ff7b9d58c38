// What a NetFlow or IPFIX record says, whatever its version.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>

#include "neuropulse/flows.h"

namespace neuropulse::netflow {

// The information elements that we read. The numbers come first, and then the addresses.
enum Field : uint8_t {
  kBytes,
  kPackets,
  kTotalBytes,
  kTotalPackets,
  kOutBytes,
  kOutPackets,
  kInitiatorBytes,
  kInitiatorPackets,
  kResponderBytes,
  kResponderPackets,
  kReverseBytes,
  kReversePackets,
  kReverseTotalBytes,
  kReverseTotalPackets,
  kProtocol,
  kFlags,
  kReverseFlags,
  kInitialFlags,
  kLaterFlags,
  kReverseInitialFlags,
  kReverseLaterFlags,
  kSourcePort,
  kTargetPort,
  kUdpSourcePort,
  kUdpTargetPort,
  kTcpSourcePort,
  kTcpTargetPort,
  kIcmpBoth,
  kIcmp6Both,
  kIcmpType,
  kIcmpCode,
  kIcmp6Type,
  kIcmp6Code,
  kStartUptime,
  kEndUptime,
  kStartSeconds,
  kEndSeconds,
  kStartMilliseconds,
  kEndMilliseconds,
  kStartMicroseconds,
  kEndMicroseconds,
  kStartNanoseconds,
  kEndNanoseconds,
  kStartDelta,
  kEndDelta,
  kBootMilliseconds,
  kDurationMilliseconds,
  kEventMilliseconds,
  kFirewallEvent,
  kOldFirewallEvent,
  kSampler,
  kSelector,
  kSamplingInterval,
  kRandomInterval,
  kPacketInterval,
  kPacketSpace,
  kSampleSize,
  kPopulation,
  kSource4,
  kTarget4,
  kSource6,
  kTarget6,
  kFields,
};
inline constexpr size_t kNumbers = kSource4;

struct Element {
  uint16_t id;  // In IANA's registry.
  uint32_t enterprise = 0;

  bool operator==(const Element&) const = default;
};

// In the order of Field.
const std::array<Element, kFields>& Elements();

// As libfixbuf fills it. What a template lacks is zero.
struct Values {
  std::array<uint64_t, kNumbers> numbers{};
  std::array<std::array<uint8_t, 4>, 2> four{};
  std::array<std::array<uint8_t, 16>, 2> six{};
};

struct Record {
  Values values;
  std::bitset<kFields> has;
  bool has_six_first = false;  // Of a tunnel's two headers, the ports are the first one's.

  uint64_t operator[](Field field) const { return values.numbers[field]; }
  void Set(Field field, uint64_t value) {
    values.numbers[field] = value;
    has.set(field);
  }

  // One packet in how many is counted, if the record says so.
  std::optional<double> SamplingRate() const;
  std::optional<uint64_t> Sampler() const;
};

// What the message, and earlier ones, add to a record.
struct Circumstances {
  Microseconds exported{};
  std::optional<uint32_t> uptime;  // In milliseconds, at that time.
  double sampling_rate = 1;
  bool is_ipfix = false;
};

// One direction, as Pairing takes it. Nothing for a record that counts no IP traffic.
std::optional<Flow> ToFlow(const Record& record, const Circumstances& circumstances);

}  // namespace neuropulse::netflow
