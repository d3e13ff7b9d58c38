#include <algorithm>
#include <utility>

#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/log_row.h"

namespace neuropulse {
namespace {

enum CicField : uint8_t {
  kSource,
  kDestination,
  kSourcePort,
  kDestinationPort,
  kProto,
  kStart,
  kDuration,
  kPacketsOut,
  kPacketsBack,
  kPayloadOut,
  kPayloadBack,
  kFins,
  kSyns,
  kResets,
  kIcmpType,
  kIcmpCode,
  kFlowId,
  kShortestOut,
  kLeastHeaderOut,
  kPacketRate,
  kShortestGap,
  kPushes,
  kAcks,
};

// The flags are counted over both directions together, so whose they were is a guess.
void EstimateTcpState(LogRow& row, Flow& flow) {
  const bool answered = flow.responder.packets > 0;
  const bool has_data = flow.originator.payload_bytes + flow.responder.payload_bytes > 0;
  // Some versions count only the first packet's flags, so a SYN with one answer shows no reset.
  const bool ends_at_once =
      row.Count(kSyns) == 1 && flow.originator.packets == 1 && flow.responder.packets == 1;
  const bool refused = (row.Count(kResets) > 0 || ends_at_once) && !has_data &&
                       flow.originator.packets <= flow.responder.packets;
  const uint8_t syn = row.Count(kSyns) > 0 ? kSyn : 0;
  const uint8_t fin = row.Count(kFins) > 0 ? kFin : 0;
  const uint8_t reset = row.Count(kResets) > 0 ? kRst : 0;
  const auto flags = [&](const FlowEnd& end) {
    return syn | fin | kAck | (end.payload_bytes > 0 ? kPush : 0);
  };
  if (refused) return EstimateState(flow, syn, kRst | kAck);
  if (!answered && syn != 0 && !has_data) return EstimateState(flow, kSyn | reset, 0);
  EstimateState(flow, flags(flow.originator) | reset, answered ? flags(flow.responder) : 0);
}

// The Python tool has the columns of the Java one, apart from the id, but its lengths are those of
// whole frames. It also writes the year first, and gives the IP header's length for the header's.
bool IsFromPythonTool(LogRow& row, const Flow& flow) {
  constexpr uint64_t kShortestFrame = 28;
  if (row.Has(kFlowId) || row.Count(kShortestOut) < kShortestFrame) return false;
  return row.Text(kStart).find('-') == 4 ||
         (row.Text(kLeastHeaderOut) == "20" && (flow.protocol == kUdp || row.Count(kSyns) > 0));
}

// Its version 0.1 gives microseconds, and 0.5 gives seconds. The packet rate tells which.
bool HasSeconds(LogRow& row, const Flow& flow) {
  const auto number = [&](size_t field) {
    return std::chrono::duration<double>(row.Duration(field)).count();
  };
  const auto packets = static_cast<double>(flow.originator.packets + flow.responder.packets);
  return number(kDuration) * number(kPacketRate) < 1000 * packets;
}

Flow FromPythonTool(LogRow& row, Flow flow) {
  flow.start =
      row.Time(kStart);  // It writes the year first, so any other order is a spreadsheet's.
  FlowEnd& from = flow.originator;
  for (FlowEnd* end : {&from, &flow.responder})
    end->ip_bytes = std::exchange(end->payload_bytes, 0);
  if (HasSeconds(row, flow)) {
    flow.duration = row.Duration(kDuration);
    // Version 0.5 counts the first packet twice, which shows as a gap of 0.
    if (from.packets > 1 && row.Has(kShortestGap) && row.Duration(kShortestGap) == Microseconds()) {
      const uint64_t mean = from.ip_bytes / from.packets--;
      from.ip_bytes -= row.Count(kSyns) > 0 ? std::min(mean, row.Count(kShortestOut)) : mean;
    }
  }
  RemoveLinkHeaders(flow);
  EstimatePayload(flow);
  // Version 0.1 looks for TCP's flags among those of the IP header.
  if (flow.protocol != kTcp || row.Count(kSyns) + row.Count(kResets) + row.Count(kAcks) == 0) {
    EstimateState(flow, 0, 0);
    return flow;
  }
  for (FlowEnd* end : {&from, &flow.responder}) {
    if (row.Count(kPushes) == 0 && !CarriesData(*end)) end->payload_bytes = 0;
  }
  EstimateTcpState(row, flow);
  return flow;
}

std::optional<Flow> ReadCic(LogRow& row) {
  Flow flow{.start = row.Time(kStart, /*has_day_first=*/true),
            .duration = row.Duration(kDuration, Microseconds(1)),
            .originator = {row.Host(kSource), row.Port(kSourcePort), row.Count(kPacketsOut), 0,
                           row.Count(kPayloadOut)},
            .responder = {row.Host(kDestination), row.Port(kDestinationPort),
                          row.Count(kPacketsBack), 0, row.Count(kPayloadBack)},
            .protocol = row.Protocol(kProto)};
  // CICFlowMeter gives 0 to all that it cannot read, and takes ARP's fields for addresses.
  if (flow.protocol == 0) return std::nullopt;
  row.Require({kSourcePort, kDestinationPort, kDuration, kPacketsOut, kPacketsBack, kPayloadOut,
               kPayloadBack});
  if (IsFromPythonTool(row, flow)) return FromPythonTool(row, std::move(flow));
  if (IsIcmp(flow.protocol) && !row.Text(kIcmpType).starts_with('-')) {
    SetIcmp(flow, row.Port(kIcmpType), row.Port(kIcmpCode));
  }
  // Some versions count the first packet as a reply. That shows where it cannot be one.
  if (flow.responder.packets > 0 &&
      (flow.originator.packets == 0 || IsGroupAddress(flow.responder.address))) {
    const uint64_t bytes = flow.responder.payload_bytes / flow.responder.packets--;
    ++flow.originator.packets;
    flow.originator.payload_bytes += bytes;
    flow.responder.payload_bytes -= bytes;
  }
  // Its header lengths overflow in long flows.
  const uint64_t header = UsualHeaderBytes(flow);
  for (FlowEnd* end : {&flow.originator, &flow.responder})
    end->ip_bytes = end->payload_bytes + header * end->packets;
  flow.protocol == kTcp ? EstimateTcpState(row, flow) : EstimateState(flow, 0, 0);
  return flow;
}

}  // namespace

const LogFormat& CicFormat() {
  static const LogFormat format{
      .name = "CICFlowMeter",
      .fields = {{"Src IP", "Source IP"},
                 {"Dst IP", "Destination IP"},
                 {"Src Port", "Source Port"},
                 {"Dst Port", "Destination Port"},
                 {"Protocol"},
                 {"Timestamp"},
                 {"Flow Duration"},
                 {"Total Fwd Packet", "Total Fwd Packets", "Tot Fwd Pkts"},
                 {"Total Bwd packets", "Total Backward Packets", "Tot Bwd Pkts"},
                 {"Total Length of Fwd Packet", "Total Length of Fwd Packets", "TotLen Fwd Pkts"},
                 {"Total Length of Bwd Packet", "Total Length of Bwd Packets", "TotLen Bwd Pkts"},
                 {"FIN Flag Count", "FIN Flag Cnt"},
                 {"SYN Flag Count", "SYN Flag Cnt"},
                 {"RST Flag Count", "RST Flag Cnt"},
                 {"ICMP Type"},
                 {"ICMP Code"},
                 {"Flow ID"},
                 // These serve only for the Python tool, so they have only its names.
                 {"fwd_pkt_len_min"},
                 {"fwd_seg_size_min"},
                 {"flow_pkts_s"},
                 {"flow_iat_min"},
                 {"psh_flag_cnt"},
                 {"ack_flag_cnt"}},
      .required = kResets + 1,
      .read = ReadCic};
  return format;
}

}  // namespace neuropulse
