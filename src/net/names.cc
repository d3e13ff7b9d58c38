#include "net/names.h"

#include <fmt/format.h>
#include <libpsl.h>

#include <algorithm>

namespace neuropulse {
namespace {

bool IsPrintable(char c) { return c >= ' ' && c <= '~'; }

// The position after "http://" or the like, or 0.
size_t SchemeEnd(std::string_view text) {
  const size_t end = text.find_first_of(":/?#");
  return end != std::string_view::npos && text.substr(end).starts_with("://") ? end + 3 : 0;
}

}  // namespace

std::string AsciiText(std::string_view text) {
  constexpr size_t kLongest = 1024;  // A DNS name of 255 bytes fits, even if all are escaped.
  text = text.substr(0, kLongest);
  if (std::ranges::all_of(text, IsPrintable)) return std::string(text);
  std::string printable;
  for (const char c : text) {
    if (printable.size() + 4 > kLongest) break;
    if (IsPrintable(c)) {
      printable += c;
    } else {
      printable += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    }
  }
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
  host = host.substr(0, host.find_first_of("/?#"));
  host.remove_prefix(host.rfind('@') + 1);
  if (host.starts_with('[')) return HostName(host.substr(1, host.find(']') - 1));
  // Zeek writes an IPv6 address without its brackets.
  return HostName(Address::Parse(host) ? host : host.substr(0, host.find(':')));
}

bool IsProxyRequest(std::string_view method, std::string_view target) {
  return method == "CONNECT" || SchemeEnd(target) > 0;
}

std::string_view RegisteredDomain(const std::string& name) {
  if (Address::Parse(name)) return name;
  const char* domain = psl_registrable_domain(psl_builtin(), name.c_str());
  return domain != nullptr ? std::string_view(domain) : name;
}

}  // namespace neuropulse
