// Zeek's dns, http, quic, ssl and dhcp logs.
#include <array>

#include "net/names.h"
#include "net/protocols.h"
#include "sources/logs/log_events.h"
#include "sources/logs/zeek.h"

namespace neuropulse {
namespace {

// The telling field of each log follows its key. It goes by every name that only that log has.
constexpr size_t kZeekMark = kZeekKeyFields;

Flow ZeekEnds(LogRow& row, uint8_t protocol) {
  Flow flow = ReadZeekKey(row);
  flow.protocol = protocol;
  return flow;
}

namespace dns_log {

enum Field : uint8_t { kQuery = kZeekMark + 1, kProto, kId, kType, kCode, kAnswers };

std::optional<Flow> Read(LogRow& row) {
  constexpr uint16_t kNetBios = 137;  // Its names are in this log, and are not those of DNS.
  if (!row.Has(kQuery) || row.Port(kZeekRespPort) == kNetBios) return std::nullopt;
  DnsEvent dns{.query = HostName(row.Text(kQuery)),
               .id = row.Port(kId),
               .type = DnsTypeOf(row.Text(kType)),
               .code = DnsCodeOf(row.Text(kCode))};
  // Answers have no types. Zeek writes those that are neither a name nor an address with a space.
  for (std::string_view answers = row.Text(kAnswers); !answers.empty();) {
    const std::string_view answer = TakeItem(answers);
    AddAnswer(answer, answer.find(' ') == std::string_view::npos, dns);
  }
  // Other questions are answered by names that are no aliases, such as that of a mail server.
  const bool asks_for_address = dns.type == DnsTypeOf("A") || dns.type == DnsTypeOf("AAAA");
  if (!asks_for_address && dns.type != DnsTypeOf("CNAME") && dns.addresses.empty())
    dns.aliases.clear();
  return WithEvent(ZeekEnds(row, row.Has(kProto) ? row.Protocol(kProto) : kUdp), std::move(dns));
}

LogFormat Format() {
  return WithZeekKey({.name = "Zeek dns.log",
                      .fields = {{"query", "trans_id"},
                                 {"query"},
                                 {"proto"},
                                 {"trans_id"},
                                 {"qtype", "qtype_name"},
                                 {"rcode", "rcode_name"},
                                 {"answers"}},
                      .required = kZeekMark + 1,
                      .read = Read,
                      .zeek_path = "dns",
                      .json_names = {{kProto, "network.transport"}}});
}

}  // namespace dns_log

namespace http_log {

enum Field : uint8_t {
  kMethod = kZeekMark + 1,
  kUri,
  kHost,
  kAgent,
  kReferrer,
  kStatus,
  kIsProxied,
  kSip
};

std::optional<Flow> Read(LogRow& row) {
  if (row.Has(kSip)) return std::nullopt;  // sip.log has most of these fields too.
  HttpEvent http = HttpEventOf({row.Text(kMethod), row.Text(kUri), row.Text(kHost),
                                row.Text(kAgent), row.Text(kReferrer), row.Text(kStatus)});
  http.is_proxied |= row.IsTrue(kIsProxied);
  return WithEvent(ZeekEnds(row, kTcp), std::move(http));
}

LogFormat Format() {
  return WithZeekKey({.name = "Zeek http.log",
                      .fields = {{"method", "status_code", "request_body_len"},
                                 {"method"},
                                 {"uri"},
                                 {"host"},
                                 {"user_agent"},
                                 {"referrer"},
                                 {"status_code"},
                                 {"is_proxied"},
                                 {"call_id", "seq", "request_path", "response_path"}},
                      .required = kZeekMark + 1,
                      .read = Read,
                      .zeek_path = "http",
                      .json_names = {{kZeekMark, "zeek.http.trans_depth"},
                                     {kMethod, "http.request.method"},
                                     {kUri, "url.original"},
                                     {kHost, "url.domain"},
                                     {kAgent, "user_agent.original"},
                                     {kReferrer, "http.request.referrer"},
                                     {kStatus, "http.response.status_code"}}});
}

}  // namespace http_log

namespace ssl_log {

enum Field : uint8_t {
  kServerName = kZeekMark + 1,
  kAlpn,
  kJa4,
  kHistory,
  kVersion,
  kEstablished,
  kProto
};

TlsEvent Hello(const LogRow& row, bool saw_client) {
  TlsEvent tls{.alpn = AsciiText(row.Text(kAlpn)), .ja4 = AsciiText(row.Text(kJa4))};
  if (saw_client || row.Has(kServerName)) tls.server_name = HostName(row.Text(kServerName));
  return tls;
}

// The log has no protocol, and holds the handshakes of QUIC and DTLS too.
std::optional<Flow> Read(LogRow& row) {
  TlsEvent tls = Hello(row, row.Has(kHistory) ? row.Text(kHistory).find('C') != std::string::npos
                                              : row.IsTrue(kEstablished));
  tls.version = TlsVersionOf(row.Text(kVersion));
  tls.is_quic = tls.ja4.starts_with('q') || tls.alpn.starts_with("h3") || row.Text(kProto) == "udp";
  const bool is_udp = tls.is_quic || row.Text(kVersion).starts_with("DTLS");
  return WithEvent(ZeekEnds(row, is_udp ? kUdp : kTcp), std::move(tls));
}

// Zeek cannot open the hello of every version, so a missing name is unknown.
std::optional<Flow> ReadQuic(LogRow& row) {
  TlsEvent tls = Hello(row, row.Has(kAlpn));
  tls.is_quic = true;
  return WithEvent(ZeekEnds(row, kUdp), std::move(tls));
}

LogFormat Format() {
  return WithZeekKey({.name = "Zeek ssl.log",
                      .fields = {{"server_name", "established", "ssl_history", "ja4"},
                                 {"server_name"},
                                 {"next_protocol"},
                                 {"ja4"},
                                 {"ssl_history"},
                                 {"version"},
                                 {"established"},
                                 {"proto"}},
                      .required = kZeekMark + 1,
                      .read = Read,
                      .zeek_path = "ssl",
                      .json_names = {{kZeekMark, "zeek.ssl.server.name"},
                                     {kServerName, "zeek.ssl.server.name"},
                                     {kAlpn, "tls.next_protocol"},
                                     {kVersion, "tls.version"}}});
}

LogFormat QuicFormat() {
  return WithZeekKey({.name = "Zeek quic.log",
                      .fields = {{"client_initial_dcid", "server_scid", "client_protocol"},
                                 {"server_name"},
                                 {"client_protocol"},
                                 {"ja4"}},
                      .required = kZeekMark + 1,
                      .read = ReadQuic,
                      .zeek_path = "quic"});
}

}  // namespace ssl_log

namespace dhcp_log {

enum Field : uint8_t { kTs, kMark, kName, kFullName, kAssigned, kClient, kRequested, kMessages };

std::optional<Flow> Read(LogRow& row) {
  // A client that is refused, or that only looks for a server, may ask for another host's address.
  const auto has = [&](auto type) { return row.Text(kMessages).find(type) != std::string::npos; };
  if (has("NAK") && !has("ACK")) return std::nullopt;
  return LeaseOf(
      row.Time(kTs), row.Text(row.Has(kName) ? kName : kFullName),
      {row.Text(kAssigned), row.Text(kClient), has("REQUEST") ? row.Text(kRequested) : ""});
}

LogFormat Format() {
  return {.name = "Zeek dhcp.log",
          .fields = {{"ts"},
                     {"assigned_addr", "msg_types", "lease_time"},
                     {"host_name"},
                     {"client_fqdn"},
                     {"assigned_addr"},
                     {"client_addr"},
                     {"requested_addr"},
                     {"msg_types"}},
          .required = kMark + 1,
          .read = Read,
          .zeek_path = "dhcp",
          .json_names = {{kTs, "@timestamp"},
                         {kMark, "zeek.dhcp.msg.types"},
                         {kName, "zeek.dhcp.hostname"},
                         {kAssigned, "zeek.dhcp.address.assigned"},
                         {kClient, "zeek.dhcp.address.client"},
                         {kRequested, "zeek.dhcp.address.requested"},
                         {kMessages, "zeek.dhcp.msg.types"}}};
}

}  // namespace dhcp_log
}  // namespace

std::span<const LogFormat> ZeekEventFormats() {
  // quic.log comes before ssl.log, since it has a server_name too.
  static const std::array formats = {dns_log::Format(), http_log::Format(), ssl_log::QuicFormat(),
                                     ssl_log::Format(), dhcp_log::Format()};
  return formats;
}

}  // namespace neuropulse
