// Logs with a record for each direction of a flow: nfdump's JSON, and the flow logs of AWS and GCP.
#include "base/fail.h"
#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/log_row.h"
#include "sources/logs/reporters.h"

namespace neuropulse {
namespace {
namespace one_way_log {

// The first fields of each. All are required.
enum Field : uint8_t {
  kStart,
  kEnd,
  kSource,
  kDestination,
  kSourcePort,
  kDestinationPort,
  kProto,
  kBytes,
  kPackets,
  kSharedFields,
};
enum NfdumpField : uint8_t {
  kLetters = kSharedFields,
  kPacketsBack,
  kBytesBack,
  kIcmpType,
  kIcmpCode
};
enum AwsField : uint8_t {
  kInterface = kSharedFields,
  kAction,
  kFlagBits,
  kPacketSource,
  kPacketDestination,
  kStatus
};
enum GcpField : uint8_t { kReporter = kSharedFields };

Flow ReadShared(LogRow& row) {
  Flow flow{.start = row.Time(kStart),
            .originator = {row.Host(kSource), 0, row.Count(kPackets), row.Count(kBytes)},
            .responder = {row.Host(kDestination)},
            .protocol = row.Protocol(kProto)};
  flow.duration = row.Since(flow.start, kEnd);
  row.Require({kPackets, kBytes});
  if (HasPorts(flow.protocol)) {
    row.Require({kSourcePort, kDestinationPort});
    flow.originator.port = row.Port(kSourcePort);
    flow.responder.port = row.Port(kDestinationPort);
  }
  return flow;
}

std::optional<Flow> UnlessReported(LogRow& row, Flow flow, size_t reporter) {
  Reporters::Report* report = row.Memory<Reporters>().Admit(flow, row.Text(reporter));
  if (report == nullptr) return std::nullopt;
  report->end = flow.start + flow.duration;
  TakeIcmpForPing(flow, report->is_reply);
  return flow;
}

std::optional<Flow> ReadNfdumpJson(LogRow& row) {
  Flow flow = ReadShared(row);
  flow.responder.packets = row.Count(kPacketsBack);
  flow.responder.ip_bytes = row.Count(kBytesBack);
  flow.history = LettersOf(FlagsOf(row.Text(kLetters)));
  if (IsIcmp(flow.protocol)) SetIcmp(flow, row.Port(kIcmpType), row.Port(kIcmpCode));
  return flow;
}

// AWS records the ACK flag only beside a SYN, so 0 stands for the middle of a connection.
uint8_t AwsFlags(LogRow& row) {
  if (!row.Has(kFlagBits)) return row.Text(kAction) == "REJECT" ? kSyn : 0;
  const auto flags = static_cast<uint8_t>(row.Count(kFlagBits, 255));
  return flags == 0 ? kAck : flags;
}

std::optional<Flow> ReadAws(LogRow& row) {
  if (row.Text(kStatus) == "SKIPDATA") Fail("AWS lost the records of this interval (SKIPDATA)");
  if (row.Text(kStatus) != "OK" && !row.Has(kSource) && !row.Has(kPackets))
    return std::nullopt;  // NODATA.
  // Otherwise a pod, or a host behind a gateway, would have the address of the interface.
  if (row.Has(kPacketSource)) row.Set(kSource, row.Text(kPacketSource));
  if (row.Has(kPacketDestination)) row.Set(kDestination, row.Text(kPacketDestination));
  Flow flow = ReadShared(row);
  if (flow.protocol == kTcp) flow.history = LettersOf(AwsFlags(row));
  return UnlessReported(row, std::move(flow), kInterface);
}

// Its bytes are those of the payload.
std::optional<Flow> ReadGcp(LogRow& row) {
  Flow flow = ReadShared(row);
  flow.originator.ip_bytes += UsualHeaderBytes(flow) * row.Count(kPackets, 1e15);
  return UnlessReported(row, std::move(flow), kReporter);
}

}  // namespace one_way_log
}  // namespace

const LogFormat& NfdumpJsonFormat() {
  static const LogFormat format{.name = "nfdump JSON",
                                .fields = {{"first", "t_first"},
                                           {"last", "t_last"},
                                           {"src4_addr", "src6_addr"},
                                           {"dst4_addr", "dst6_addr"},
                                           {"src_port"},
                                           {"dst_port"},
                                           {"proto"},
                                           {"in_bytes"},
                                           {"in_packets"},
                                           {"tcp_flags"},
                                           {"out_packets"},
                                           {"out_bytes"},
                                           {"icmp_type"},
                                           {"icmp_code"}},
                                .required = one_way_log::kSharedFields,
                                .read = one_way_log::ReadNfdumpJson,
                                .is_one_way = true};
  return format;
}

const LogFormat& AwsFormat() {
  static const LogFormat format{.name = "AWS flow log",
                                .advice = "; add them to the log's format",
                                .fields = {{"start"},
                                           {"end"},
                                           {"srcaddr", "pkt-srcaddr"},
                                           {"dstaddr", "pkt-dstaddr"},
                                           {"srcport"},
                                           {"dstport"},
                                           {"protocol"},
                                           {"bytes"},
                                           {"packets"},
                                           {"interface-id"},
                                           {"action"},
                                           {"tcp-flags"},
                                           {"pkt-srcaddr"},
                                           {"pkt-dstaddr"},
                                           {"log-status"}},
                                .required = one_way_log::kSharedFields,
                                .read = one_way_log::ReadAws,
                                .is_one_way = true};
  return format;
}

const LogFormat& GcpFormat() {
  static const LogFormat format{.name = "GCP flow log",
                                .fields = {{"jsonPayload.start_time"},
                                           {"jsonPayload.end_time"},
                                           {"jsonPayload.connection.src_ip"},
                                           {"jsonPayload.connection.dest_ip"},
                                           {"jsonPayload.connection.src_port"},
                                           {"jsonPayload.connection.dest_port"},
                                           {"jsonPayload.connection.protocol"},
                                           {"jsonPayload.bytes_sent"},
                                           {"jsonPayload.packets_sent"},
                                           {"jsonPayload.reporter"}},
                                .required = one_way_log::kSharedFields,
                                .read = one_way_log::ReadGcp,
                                .is_one_way = true};
  return format;
}

}  // namespace neuropulse
