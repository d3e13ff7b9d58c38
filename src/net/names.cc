#include "net/names.h"

#include <libpsl.h>

#include <algorithm>
#include <array>
#include <vector>

namespace neuropulse {
namespace {

bool IsPrintable(char c) { return c >= ' ' && c <= '~'; }

// The position after "http://" or the like, or 0.
size_t SchemeEnd(std::string_view text) {
  const size_t end = text.find_first_of(":/?#");
  return end != std::string_view::npos && text.substr(end).starts_with("://") ? end + 3 : 0;
}

// An address is no name, but behind a proxy it is all that tells the servers apart.
void SetName(const std::optional<std::string>& name, bool is_proxied, Flow& flow) {
  if (!name || name->empty()) return;
  if (!flow.server_name.empty() && !(flow.is_proxied && Address::Parse(flow.server_name))) return;
  is_proxied = is_proxied || flow.is_proxied;
  if (!is_proxied && Address::Parse(*name)) return;
  flow.server_name = ForFlow(*name);
  flow.is_proxied = is_proxied;
}

}  // namespace

std::string AsciiText(std::string_view text) {
  constexpr size_t kLongest = 1024;  // A DNS name of 255 bytes fits, even if all are escaped.
  constexpr std::string_view kDigits = "0123456789abcdef";
  text = text.substr(0, kLongest);
  const size_t escapes = std::ranges::count_if(text, [](char c) { return !IsPrintable(c); });
  if (escapes == 0) return std::string(text);
  std::string printable(text.size() + 3 * escapes, '\\');
  auto next = printable.begin();
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (!IsPrintable(c))
      next = std::ranges::copy(std::array{'x', kDigits[byte >> 4]}, next + 1).out;
    *next++ = IsPrintable(c) ? c : kDigits[byte & 15];
  }
  printable.resize(std::min(printable.size(), kLongest));
  return printable;
}

std::string HostName(std::string_view text) {
  if (text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  std::string name = AsciiText(text);
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return name;
}

std::string HostOf(std::string_view authority_or_url) {
  std::string_view host = authority_or_url.substr(SchemeEnd(authority_or_url));
  host = host.substr(0, host.find_first_of("/?#\\"));
  host.remove_prefix(host.rfind('@') + 1);
  host = host.substr(0, host.find_first_of("; "));
  if (host.starts_with('[')) return HostName(host.substr(1, host.find(']') - 1));
  // Zeek writes an IPv6 address without its brackets.
  if (Address::Parse(host)) return HostName(host);
  // With anything but a port after the colon, this is a user and the start of a password.
  const size_t colon = std::min(host.find(':'), host.size());
  if (host.find_first_not_of("0123456789", colon + 1) != std::string_view::npos) return "";
  return HostName(host.substr(0, colon));
}

std::string ReferrerOf(std::string_view url, const std::optional<std::string>& own_host) {
  const bool is_host =
      url.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string_view::npos;
  return is_host || SchemeEnd(url) > 0 ? HostOf(url) : own_host.value_or("");
}

bool IsProxyRequest(std::string_view method, std::string_view target) {
  return method == "CONNECT" || SchemeEnd(target) > 0;
}

std::string_view ForFlow(std::string_view name) {
  constexpr size_t kLongest = 255;
  return name.substr(name.size() - std::min(name.size(), kLongest));
}

void AddService(std::string_view word, Flow& flow) {
  if (flow.service.find(word) != std::string::npos) return;
  if (!flow.service.empty()) flow.service += ',';
  flow.service += word;
}

void NameBy(const Event& event, Flow& flow) {
  if (const auto* tls = std::get_if<TlsEvent>(&event.content)) {
    if (tls->is_quic) AddService("quic", flow);
    AddService("ssl", flow);
    SetName(tls->server_name, IsProxyPort(flow.responder.port), flow);
  } else if (const auto* http = std::get_if<HttpEvent>(&event.content)) {
    AddService("http", flow);
    SetName(http->host, http->is_proxied, flow);
  } else {
    AddService(std::holds_alternative<DnsEvent>(event.content) ? "dns" : "dhcp", flow);
  }
}

// A search of the public suffix list costs as much as a flow's verdict, and most names recur.
std::string_view RegisteredDomain(const std::string& name) {
  struct Recent {
    std::string name;
    size_t start = 0;  // Of the domain in it.
  };
  thread_local std::vector<Recent> recent(1024);
  Recent& slot = recent[std::hash<std::string>()(name) % recent.size()];
  if (slot.name != name) {
    const char* domain =
        Address::Parse(name) ? nullptr : psl_registrable_domain(psl_builtin(), name.c_str());
    slot.name = name;
    slot.start = domain != nullptr ? domain - name.c_str() : 0;
  }
  return std::string_view(name).substr(slot.start);
}

bool IsRegistrySuffix(const std::string& name) {
  return psl_is_public_suffix2(psl_builtin(), name.c_str(), PSL_TYPE_ICANN) != 0;
}

bool HasRegistry(const std::string& name) {
  return psl_is_public_suffix2(psl_builtin(), &name[name.rfind('.') + 1],
                               PSL_TYPE_ICANN | PSL_TYPE_NO_STAR_RULE) != 0;
}

std::string_view CommonEnd(std::string_view name, std::string_view other) {
  const auto ends_other = [&] {
    return other.ends_with(name) && (other == name || other[other.size() - name.size() - 1] == '.');
  };
  while (!ends_other()) {
    const size_t dot = name.find('.');
    if (dot == std::string_view::npos) break;
    name.remove_prefix(dot + 1);
  }
  return name;
}

}  // namespace neuropulse
