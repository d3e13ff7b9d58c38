#include "sources/logs/eve.h"

#include <algorithm>
#include <charconv>

#include "base/stable_hash.h"
#include "net/names.h"
#include "net/protocols.h"
#include "sources/logs/estimates.h"

namespace neuropulse {
namespace eve_log {
namespace {

uint8_t HexFlags(const LogRow& row, size_t field) {
  uint8_t flags = 0;
  const std::string_view text = row.Text(field);
  if (std::from_chars(text.begin(), text.end(), flags, 16).ptr != text.end())
    row.Reject(field, "hexadecimal");
  return flags;
}

// In Zeek's words.
std::string ServiceOf(std::string_view app_proto) {
  constexpr auto kOtherWords =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"failed", ""},
                                                                    {"unknown", ""},
                                                                    {"tls", "ssl"},
                                                                    {"http1", "http"},
                                                                    {"http2", "http"},
                                                                    {"dcerpc", "dce_rpc"},
                                                                    {"krb5", "krb"}});
  for (const auto& [word, zeeks] : kOtherWords) {
    if (word == app_proto) return std::string(zeeks);
  }
  return AsciiText(app_proto);
}

// With both outputs on, Suricata writes a flow's `flow` and `netflow` events one after the other.
bool RepeatsOtherOutput(LogRow& row) {
  if (!row.Has(kFlowId)) return false;
  auto& flows = row.Memory<Memory>().flows;
  const uint64_t id = StableHash(row.Text(kFlowId));
  auto& [known_id, was_one_way] = flows[id % flows.size()];
  if (known_id == id) return was_one_way != row.is_one_way();
  known_id = id;
  was_one_way = row.is_one_way();
  return false;
}

// Suricata counts an ICMP error as a reply in the flow that it quotes, but changes no state for it.
void SetState(LogRow& row, Flow& flow) {
  const uint8_t flags_out = HexFlags(row, kFlagsOut);
  const uint8_t flags_back = HexFlags(row, kFlagsBack);
  const bool is_unanswered =
      flow.protocol == kTcp ? flags_out == kSyn && flags_back == 0 : flow.protocol == kUdp;
  if (is_unanswered && row.Text(kState) == "new" && flow.originator.packets > 0)
    flow.responder = {flow.responder.address, flow.responder.port};
  EstimatePayload(flow);
  EstimateState(flow, flags_out, flags_back);
}

// A flow event's own timestamp is when Suricata wrote it, which can even be before the flow.
std::optional<Flow> Read(LogRow& row) {
  row.set_one_way(row.Text(kEventType) == "netflow");
  if (row.Text(kEventType) != "flow" && !row.is_one_way()) return ReadEvent(row);
  if (RepeatsOtherOutput(row)) return std::nullopt;
  Flow flow = ReadEnds(row, kStart);
  row.Require({kPacketsOut, kBytesOut});
  if (HasPorts(flow.protocol)) row.Require({kSourcePort, kDestinationPort});
  flow.duration = row.Since(flow.start, kEnd);
  flow.originator.packets = row.Count(kPacketsOut);
  flow.originator.ip_bytes = row.Count(kBytesOut);
  flow.responder.packets = row.Count(kPacketsBack);
  flow.responder.ip_bytes = row.Count(kBytesBack);
  flow.service = ServiceOf(row.Text(kAppProto));
  if (IsIcmp(flow.protocol)) SetIcmp(flow, row.Port(kIcmpType), row.Port(kIcmpCode));
  RemoveLinkHeaders(flow);
  if (row.is_one_way()) {
    flow.history = LettersOf(HexFlags(row, kFlags));
  } else {
    SetState(row, flow);
  }
  return flow;
}

}  // namespace

Flow ReadEnds(LogRow& row, Field start) {
  return {.start = row.Time(start),
          .originator = {row.Host(kSource), row.Port(kSourcePort)},
          .responder = {row.Host(kDestination), row.Port(kDestinationPort)},
          .protocol = row.Protocol(kProto)};
}

}  // namespace eve_log

const LogFormat& EveFormat() {
  static const LogFormat format{.name = "Suricata EVE",
                                .fields = {{"event_type"},
                                           {"timestamp"},
                                           {"flow_id"},
                                           {"src_ip"},
                                           {"src_port"},
                                           {"dest_ip"},
                                           {"dest_port"},
                                           {"proto"},
                                           {"icmp_type"},
                                           {"icmp_code"},
                                           {"app_proto"},

                                           {"flow.start", "netflow.start"},
                                           {"flow.end", "netflow.end"},
                                           {"flow.pkts_toserver", "netflow.pkts"},
                                           {"flow.pkts_toclient"},
                                           {"flow.bytes_toserver", "netflow.bytes"},
                                           {"flow.bytes_toclient"},
                                           {"flow.state"},
                                           {"tcp.tcp_flags_ts"},
                                           {"tcp.tcp_flags_tc"},
                                           {"tcp.tcp_flags"},

                                           {"dns.version"},
                                           {"dns.type"},
                                           {"dns.id"},
                                           {"dns.rrname", "dns.queries.rrname"},
                                           {"dns.rrtype", "dns.queries.rrtype"},
                                           {"dns.rcode"},
                                           {"dns.rdata"},
                                           {"dns.answers.rrtype"},
                                           {"dns.answers.rdata"},
                                           {"dns.grouped.CNAME"},
                                           {"dns.grouped.A"},
                                           {"dns.grouped.AAAA"},

                                           {"tls.sni", "quic.sni"},
                                           {"tls.version"},
                                           {"tls.server_alpns", "tls.client_alpns"},
                                           {"tls.ja4", "tls.ja4.hash", "quic.ja4"},
                                           {"tls.ja3.hash", "quic.ja3.hash"},

                                           {"http.http_method"},
                                           {"http.url"},
                                           {"http.hostname"},
                                           {"http.http_user_agent"},
                                           {"http.http_refer"},
                                           {"http.status"},

                                           {"dhcp.dhcp_type"},
                                           {"dhcp.hostname"},
                                           {"dhcp.assigned_ip"},
                                           {"dhcp.client_ip"},
                                           {"dhcp.requested_ip"}},
                                .required = eve_log::kEventType + 1,
                                .read = eve_log::Read};
  return format;
}

}  // namespace neuropulse
