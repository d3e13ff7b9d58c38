#include "sources/logs/log_events.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "net/names.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

using NamedNumber = std::pair<std::string_view, uint16_t>;

std::optional<uint16_t> NumberOf(std::string_view text, std::span<const NamedNumber> names) {
  uint16_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec == std::errc()) return number;
  const auto found = std::ranges::find(names, text, &NamedNumber::first);
  return found != names.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

uint16_t DnsTypeOf(std::string_view text) {
  static constexpr auto kTypes = std::to_array<NamedNumber>(
      {{"A", 1},      {"AAAA", 28},   {"HTTPS", 65}, {"NS", 2},     {"CNAME", 5},  {"SOA", 6},
       {"NULL", 10},  {"WKS", 11},    {"PTR", 12},   {"HINFO", 13}, {"MX", 15},    {"TXT", 16},
       {"SIG", 24},   {"KEY", 25},    {"LOC", 29},   {"SRV", 33},   {"NAPTR", 35}, {"CERT", 37},
       {"A6", 38},    {"DNAME", 39},  {"OPT", 41},   {"DS", 43},    {"SSHFP", 44}, {"RRSIG", 46},
       {"NSEC", 47},  {"DNSKEY", 48}, {"NSEC3", 50}, {"TLSA", 52},  {"SVCB", 64},  {"SPF", 99},
       {"TKEY", 249}, {"TSIG", 250},  {"IXFR", 251}, {"AXFR", 252}, {"ANY", 255},  {"*", 255},
       {"URI", 256},  {"CAA", 257}});
  return NumberOf(text, kTypes).value_or(0);
}

std::optional<uint16_t> DnsCodeOf(std::string_view text) {
  static constexpr auto kCodes = std::to_array<NamedNumber>({{"NOERROR", 0},
                                                             {"FORMERR", 1},
                                                             {"SERVFAIL", 2},
                                                             {"NXDOMAIN", 3},
                                                             {"NOTIMP", 4},
                                                             {"REFUSED", 5},
                                                             {"YXDOMAIN", 6},
                                                             {"YXRRSET", 7},
                                                             {"NXRRSET", 8},
                                                             {"NOTAUTH", 9},
                                                             {"NOTZONE", 10}});
  return NumberOf(text, kCodes);
}

void AddAnswer(std::string_view answer, bool may_be_alias, DnsEvent& dns) {
  constexpr size_t kMostAnswers = 64;
  if (answer.empty() || dns.addresses.size() + dns.aliases.size() == kMostAnswers) return;
  if (const std::optional<Address> address = Address::Parse(answer)) {
    dns.addresses.push_back(*address);
  } else if (may_be_alias) {
    dns.aliases.push_back(HostName(answer));
  }
}

uint16_t TlsVersionOf(std::string_view text) {
  constexpr uint16_t kSsl3 = 0x0300;
  if (text == "SSLv2") return 2;
  if (text == "SSLv3") return kSsl3;
  if (!text.starts_with("TLS") && !text.starts_with("1.")) return 0;
  text.remove_prefix(std::min(text.find('1'), text.size()));
  const size_t minor = text.starts_with("1.") ? 2 : 1;
  const bool is_known = text.size() > minor && text[minor] >= '0' && text[minor] <= '3';
  return is_known ? kSsl3 + 1 + (text[minor] - '0') : 0;
}

HttpEvent HttpEventOf(const LoggedRequest& request) {
  // Filebeat 7 writes methods in lower case.
  const bool is_connect = request.method == "CONNECT" || request.method == "connect";
  HttpEvent http{.method = AsciiText(is_connect ? "CONNECT" : request.method),
                 .status = NumberOf(request.status, {}).value_or(0)};
  http.is_proxied = IsProxyRequest(http.method, request.target);
  // Zeek decodes a target's escapes, so a password in it could pass for the host.
  const bool target_has_host = http.is_proxied && (is_connect || request.host.empty()) &&
                               request.target.find('@') == std::string_view::npos;
  const std::string_view host =
      target_has_host && !request.target.empty() ? request.target : request.host;
  // A header that a logged request lacks is known to be absent.
  const bool has_request = !request.method.empty();
  if (has_request || !host.empty()) http.host = HostOf(host);
  if (has_request || !request.user_agent.empty()) http.user_agent = AsciiText(request.user_agent);
  if (has_request || !request.referrer.empty())
    http.referrer = ReferrerOf(request.referrer, http.host);
  return http;
}

std::optional<Flow> LeaseOf(Microseconds time, std::string_view host_name,
                            std::initializer_list<std::string_view> addresses) {
  for (const std::string_view text : addresses) {
    const std::optional<Address> address = Address::Parse(text);
    if (!address || text == "0.0.0.0" || host_name.empty()) continue;
    return WithEvent({.start = time, .originator = {*address}, .protocol = kUdp},
                     DhcpEvent{HostName(host_name), *address});
  }
  return std::nullopt;
}

}  // namespace neuropulse
