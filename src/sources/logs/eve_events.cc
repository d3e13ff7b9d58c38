// Suricata's dns, tls, quic, http and dhcp events.
#include <utility>

#include "base/stable_hash.h"
#include "net/names.h"
#include "net/protocols.h"
#include "sources/logs/eve.h"
#include "sources/logs/log_events.h"

namespace neuropulse::eve_log {
namespace {

std::string_view FirstItem(std::string_view list) { return TakeItem(list); }

// Answers are `detailed`, `grouped` by type, or both.
void ReadAnswers(const LogRow& row, DnsEvent& dns) {
  std::string_view types = row.Text(kDnsAnswerTypes);
  for (std::string_view answers = row.Text(kDnsAnswers); !answers.empty();) {
    const std::string_view type = TakeItem(types);
    const std::string_view answer = TakeItem(answers);
    if (type == "A" || type == "AAAA" || type == "CNAME") AddAnswer(answer, type == "CNAME", dns);
  }
  if (row.Has(kDnsAnswers)) return;
  for (const Field field : {kDnsAliases, kDnsAddresses, kDnsAddresses6}) {
    for (std::string_view answers = row.Text(field); !answers.empty();)
      AddAnswer(TakeItem(answers), field == kDnsAliases, dns);
  }
}

// Version 1 has an event for each record of a response, and only the first has the name that was
// asked for. Returns false for a record that adds nothing.
bool ReadOneRecord(LogRow& row, DnsEvent& dns) {
  Memory& last = row.Memory<Memory>();
  const uint64_t response = StableHash(row.Text(kTimestamp), StableHash(row.Text(kFlowId), dns.id));
  const bool is_first = std::exchange(last.response, response) != response;
  const std::string_view type = row.Text(kDnsType);
  if (type == "A" || type == "AAAA" || type == "CNAME")
    AddAnswer(row.Text(kDnsData), type == "CNAME", dns);
  if (is_first) {
    last.query = dns.query;
    // An empty answer has only an authority's record, under the name of its zone.
    return type != "SOA" && type != "NS";
  }
  dns.query = last.query;
  return !dns.addresses.empty();
}

// Versions 1 and 3 write a response from the server to the client, and version 2 the other way,
// though not in every release. So the ports speak first.
bool IsFromServer(const LogRow& row, const Flow& flow) {
  const uint16_t from = flow.originator.port;
  const uint16_t to = flow.responder.port;
  if (ComesFromServer(flow.protocol, to, from)) return false;
  return ComesFromServer(flow.protocol, from, to) || row.Text(kDnsVersion) != "2";
}

std::optional<Flow> ReadDns(LogRow& row) {
  if (!row.Has(kDnsName)) return std::nullopt;
  Flow flow = ReadEnds(row, kTimestamp);
  // Version 3 has a list of questions.
  const bool has_lists = row.Text(kDnsVersion) == "3";
  DnsEvent dns{.query = HostName(has_lists ? FirstItem(row.Text(kDnsName)) : row.Text(kDnsName)),
               .id = row.Port(kDnsId),
               .type = DnsTypeOf(FirstItem(row.Text(kDnsType)))};
  if (row.Text(kDnsKind) == "answer" || row.Text(kDnsKind) == "response") {
    dns.code = DnsCodeOf(row.Text(kDnsCode)).value_or(0);
    ReadAnswers(row, dns);
    if (!row.Has(kDnsVersion) && !ReadOneRecord(row, dns)) return std::nullopt;
    if (IsFromServer(row, flow)) std::swap(flow.originator, flow.responder);
  }
  return WithEvent(std::move(flow), std::move(dns));
}

std::optional<Flow> ReadHello(LogRow& row, bool is_quic) {
  const bool saw_client = row.Has(kServerName) || row.Has(kJa4) || row.Has(kJa3);
  if (is_quic && !saw_client) return std::nullopt;  // The server's packets have events too.
  TlsEvent tls{.alpn = AsciiText(FirstItem(row.Text(kAlpn))),
               .ja4 = AsciiText(row.Text(kJa4)),
               .version = TlsVersionOf(row.Text(kTlsVersion)),
               .is_quic = is_quic};
  if (saw_client) tls.server_name = HostName(row.Text(kServerName));
  return WithEvent(ReadEnds(row, kTimestamp), std::move(tls));
}

std::optional<Flow> ReadLease(LogRow& row) {
  const std::string_view type = row.Text(kDhcpType);
  if (type != "request" && type != "ack" && type != "inform") return std::nullopt;
  return LeaseOf(row.Time(kTimestamp), row.Text(kDhcpName),
                 {row.Text(kDhcpAssigned), row.Text(kDhcpClient), row.Text(kDhcpRequested)});
}

}  // namespace

std::optional<Flow> ReadEvent(LogRow& row) {
  const std::string_view type = row.Text(kEventType);
  if (type == "dns") return ReadDns(row);
  if (type == "tls" || type == "quic") return ReadHello(row, type == "quic");
  if (type == "dhcp") return ReadLease(row);
  if (type != "http") return std::nullopt;
  return WithEvent(ReadEnds(row, kTimestamp),
                   HttpEventOf({row.Text(kMethod), row.Text(kUrl), row.Text(kHost),
                                row.Text(kUserAgent), row.Text(kReferrer), row.Text(kStatus)}));
}

}  // namespace neuropulse::eve_log
