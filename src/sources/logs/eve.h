// What the readers of Suricata's flows and of its other events share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "sources/logs/log_row.h"

namespace neuropulse::eve_log {

// In the order of EveFormat().
enum Field : uint8_t {
  kEventType,
  kTimestamp,
  kFlowId,
  kSource,
  kSourcePort,
  kDestination,
  kDestinationPort,
  kProto,
  kIcmpType,
  kIcmpCode,
  kAppProto,

  kStart,
  kEnd,
  kPacketsOut,
  kPacketsBack,
  kBytesOut,
  kBytesBack,
  kState,
  kFlagsOut,
  kFlagsBack,
  kFlags,

  kDnsVersion,
  kDnsKind,
  kDnsId,
  kDnsName,
  kDnsType,
  kDnsCode,
  kDnsData,
  kDnsAnswerTypes,
  kDnsAnswers,
  kDnsAliases,
  kDnsAddresses,
  kDnsAddresses6,

  kServerName,
  kTlsVersion,
  kAlpn,
  kJa4,
  kJa3,

  kMethod,
  kUrl,
  kHost,
  kUserAgent,
  kReferrer,
  kStatus,

  kDhcpType,
  kDhcpName,
  kDhcpAssigned,
  kDhcpClient,
  kDhcpRequested,
};

// What the reader keeps from one event to the next.
struct Memory {
  // Recent flows, by their ids, and whether they came as `netflow` events.
  std::array<std::pair<uint64_t, bool>, 256> flows{};
  // The last DNS response of version 1, and the name that was asked for.
  uint64_t response = 0;
  std::string query;
};

// A flow with the event's ends, from the time in `start`.
Flow ReadEnds(LogRow& row, Field start);

// For the types dns, tls, quic, http and dhcp. Otherwise nothing.
std::optional<Flow> ReadEvent(LogRow& row);

}  // namespace neuropulse::eve_log
