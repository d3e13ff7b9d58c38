#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "net/names.h"
#include "net/zeek_terms.h"
#include "outputs/report.h"

namespace neuropulse {
namespace {

// The readers let only letters, digits and ^ into a uid or a history, so those need no escape.
void WriteEnds(fmt::appender out, const Flow& flow, Microseconds time) {
  fmt::format_to(out, FMT_COMPILE(R"("ts":{},)"), SecondsText(time));
  if (!flow.uid.empty()) fmt::format_to(out, FMT_COMPILE(R"("uid":"{}",)"), flow.uid);
  fmt::format_to(
      out,
      FMT_COMPILE(
          R"("id.orig_h":"{}","id.orig_p":{},"id.resp_h":"{}","id.resp_p":{},"proto":"{}")"),
      flow.originator.address.ToString(), flow.originator.port, flow.responder.address.ToString(),
      flow.responder.port, TransportName(flow.protocol));
}

// For printable ASCII, the escapes of {:?} are those of JSON.
std::string JsonText(std::string_view text) { return fmt::format("{:?}", AsciiText(text)); }

void WriteText(fmt::appender out, std::string_view key, std::string_view text) {
  if (!text.empty()) fmt::format_to(out, FMT_COMPILE(R"(,"{}":{})"), key, JsonText(text));
}

void WriteContent(fmt::appender out, const DnsEvent& dns) {
  WriteText(out, "query", dns.query);
  fmt::format_to(out, R"(,"trans_id":{},"qtype":{})", dns.id, dns.type);
  if (dns.code) fmt::format_to(out, R"(,"rcode":{})", *dns.code);
  std::vector<std::string> answers;
  for (const std::string& alias : dns.aliases) answers.push_back(JsonText(alias));
  for (const Address& address : dns.addresses) answers.push_back(JsonText(address.ToString()));
  if (!answers.empty()) fmt::format_to(out, R"(,"answers":[{}])", fmt::join(answers, ","));
}

void WriteContent(fmt::appender out, const TlsEvent& tls) {
  constexpr uint16_t kSsl3 = 0x0300;
  if (tls.version == kSsl3) WriteText(out, "version", "SSLv3");
  if (tls.version > kSsl3 && tls.version <= kSsl3 + 4)
    fmt::format_to(out, R"(,"version":"TLSv1{}")", tls.version - kSsl3 - 1);
  WriteText(out, "server_name", tls.server_name.value_or(""));
  // Zeek's letter for a client's hello, which shows that a missing name was absent from it.
  if (tls.server_name && tls.server_name->empty()) WriteText(out, "ssl_history", "C");
  WriteText(out, "next_protocol", tls.alpn);
  WriteText(out, "ja4", tls.ja4);
}

void WriteContent(fmt::appender out, const HttpEvent& http) {
  WriteText(out, "method", http.method);
  WriteText(out, "host", http.host.value_or(""));
  WriteText(out, "referrer", http.referrer.value_or(""));
  WriteText(out, "user_agent", http.user_agent.value_or(""));
  if (http.status != 0) fmt::format_to(out, R"(,"status_code":{})", http.status);
  if (http.is_proxied) fmt::format_to(out, R"(,"is_proxied":true)");
}

void WriteContent(fmt::appender out, const DhcpEvent& dhcp) {
  WriteText(out, "assigned_addr", dhcp.address.ToString());
  WriteText(out, "host_name", dhcp.host_name);
}

void WriteMessages(fmt::appender out, const std::vector<ClientMessage>& messages) {
  std::vector<double> times;
  std::vector<uint32_t> sizes;
  for (const ClientMessage& message : messages) {
    times.push_back(message.milliseconds / 1000.0);
    sizes.push_back(message.bytes);
  }
  fmt::format_to(out, R"(,"message_times":[{:.3f}],"message_bytes":[{}])", fmt::join(times, ","),
                 fmt::join(sizes, ","));
}

}  // namespace

std::string ToJson(const Flow& flow) {
  const FlowEnd& from = flow.originator;
  const FlowEnd& to = flow.responder;
  fmt::memory_buffer line;
  const auto out = fmt::appender(line);
  line.push_back('{');
  WriteEnds(out, flow, flow.start);
  WriteText(out, "service", flow.service);
  fmt::format_to(
      out, FMT_COMPILE(R"(,"duration":{},"orig_bytes":{},"resp_bytes":{},"conn_state":"{}",)"),
      SecondsText(flow.duration), from.payload_bytes, to.payload_bytes,
      kStateNames[static_cast<size_t>(flow.state)]);
  if (!flow.history.empty()) fmt::format_to(out, FMT_COMPILE(R"("history":"{}",)"), flow.history);
  fmt::format_to(
      out, FMT_COMPILE(R"("orig_pkts":{},"orig_ip_bytes":{},"resp_pkts":{},"resp_ip_bytes":{})"),
      from.packets, from.ip_bytes, to.packets, to.ip_bytes);
  if (flow.protocol != kUnnamedProtocol) {
    fmt::format_to(out, FMT_COMPILE(R"(,"ip_proto":{},"community_id":"{}")"), flow.protocol,
                   CommunityId(flow));
  }
  WriteText(out, "server_name", flow.server_name);
  if (flow.is_proxied) fmt::format_to(out, R"(,"is_proxied":true)");
  if (!flow.messages.empty()) WriteMessages(out, flow.messages);
  return fmt::to_string(line) + "}\n";
}

std::string ToJson(const Flow& flow, const Event& event) {
  constexpr std::array kPaths = {"dns", "ssl", "http", "dhcp"};
  fmt::memory_buffer line;
  const auto out = fmt::appender(line);
  fmt::format_to(out, R"({{"_path":"{}",)", kPaths[event.content.index()]);
  WriteEnds(out, flow, event.time);
  std::visit([&](const auto& content) { WriteContent(out, content); }, event.content);
  return fmt::to_string(line) + "}\n";
}

}  // namespace neuropulse
