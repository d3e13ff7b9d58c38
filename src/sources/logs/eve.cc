#include <algorithm>
#include <charconv>

#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/log_row.h"

namespace neuropulse {
namespace {

enum EveField : uint8_t {
  kEventType,
  kSource,
  kSourcePort,
  kDestination,
  kDestinationPort,
  kProto,
  kStart,
  kEnd,
  kPacketsOut,
  kPacketsBack,
  kBytesOut,
  kBytesBack,
  kFlagsOut,
  kFlagsBack,
  kIcmpType,
  kIcmpCode,
};

uint8_t HexFlags(const LogRow& row, size_t field) {
  uint8_t flags = 0;
  const std::string_view text = row.Text(field);
  if (std::from_chars(text.begin(), text.end(), flags, 16).ptr != text.end())
    row.Reject(field, "hexadecimal");
  return flags;
}

// An event's own timestamp is when Suricata wrote it, which can even be before the flow.
std::optional<Flow> ReadEve(LogRow& row) {
  if (row.Text(kEventType) != "flow") return std::nullopt;
  Flow flow{.start = row.Time(kStart),
            .originator = {row.Host(kSource), row.Port(kSourcePort), row.Count(kPacketsOut),
                           row.Count(kBytesOut)},
            .responder = {row.Host(kDestination), row.Port(kDestinationPort),
                          row.Count(kPacketsBack), row.Count(kBytesBack)},
            .protocol = row.Protocol(kProto)};
  flow.duration = std::max(row.Time(kEnd) - flow.start, Microseconds());
  if (IsIcmp(flow.protocol)) SetIcmp(flow, row.Port(kIcmpType), row.Port(kIcmpCode));
  RemoveLinkHeaders(flow);
  EstimatePayload(flow);
  EstimateState(flow, HexFlags(row, kFlagsOut), HexFlags(row, kFlagsBack));
  return flow;
}

}  // namespace

const LogFormat& EveFormat() {
  static const LogFormat format{.name = "Suricata EVE",
                                .fields = {{"event_type"},
                                           {"src_ip"},
                                           {"src_port"},
                                           {"dest_ip"},
                                           {"dest_port"},
                                           {"proto"},
                                           {"flow.start"},
                                           {"flow.end"},
                                           {"flow.pkts_toserver"},
                                           {"flow.pkts_toclient"},
                                           {"flow.bytes_toserver"},
                                           {"flow.bytes_toclient"},
                                           {"tcp.tcp_flags_ts"},
                                           {"tcp.tcp_flags_tc"},
                                           {"icmp_type"},
                                           {"icmp_code"}},
                                .required = kEventType + 1,
                                .read = ReadEve};
  return format;
}

}  // namespace neuropulse
