#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/log_row.h"

namespace neuropulse {
namespace {

enum NfdumpField : uint8_t {
  kStart,
  kDuration,
  kSource,
  kDestination,
  kSourcePort,
  kDestinationPort,
  kProto,
  kPackets,
  kBytes,
  kFlags,
  kPacketsBack,
  kBytesBack,
};

// A record, as Pairing takes it.
std::optional<Flow> ReadNfdump(LogRow& row) {
  Flow flow{
      .start = row.Time(kStart),
      .duration = row.Duration(kDuration),
      .originator = {row.Host(kSource), 0, row.Count(kPackets), row.Count(kBytes)},
      .responder = {row.Host(kDestination), 0, row.Count(kPacketsBack), row.Count(kBytesBack)},
      .protocol = row.Protocol(kProto),
      .history = LettersOf(FlagsOf(row.Text(kFlags)))};
  row.Require({kDuration, kPackets, kBytes});
  if (HasPorts(flow.protocol)) {
    row.Require({kSourcePort, kDestinationPort});
    flow.originator.port = row.Port(kSourcePort);
    flow.responder.port = row.Port(kDestinationPort);
  } else if (IsIcmp(flow.protocol)) {
    // The destination port is type.code, or 256 x type + code.
    const std::string_view text = row.Text(kDestinationPort);
    const size_t point = text.find('.');
    row.Set(kSourcePort, point == std::string_view::npos ? "" : text.substr(0, point));
    row.Set(kDestinationPort, text.substr(point + 1));
    const int both = row.Port(kSourcePort) << 8 | row.Port(kDestinationPort);
    SetIcmp(flow, both >> 8, both & 0xFF);
  }
  return flow;
}

}  // namespace

const LogFormat& NfdumpFormat() {
  static const LogFormat format{.name = "nfdump",
                                .fields = {{"ts", "firstSeen"},
                                           {"td", "duration"},
                                           {"sa", "srcAddr"},
                                           {"da", "dstAddr"},
                                           {"sp", "srcPort"},
                                           {"dp", "dstPort"},
                                           {"pr", "proto"},
                                           {"ipkt", "packets", "inPackets"},
                                           {"ibyt", "bytes", "inBytes"},
                                           {"flg", "flags"},
                                           {"opkt", "outPackets"},
                                           {"obyt", "outBytes"}},
                                .required = kBytes + 1,
                                .read = ReadNfdump,
                                .is_one_way = true};
  return format;
}

}  // namespace neuropulse
