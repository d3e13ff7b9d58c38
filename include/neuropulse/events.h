// What is said inside flows: lookups, handshakes and requests. docs/names.md gives the rules.
//
// All text comes from the traffic, so it may be forged. It is printable ASCII, with \xHH for any
// other byte. Host names are in lower case, without a port or a final dot. A value that is nullopt
// was not visible, whereas an empty one is known to be absent.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "neuropulse/address.h"

namespace neuropulse {

using Microseconds = std::chrono::microseconds;

// One question, and its answer if that was seen.
struct DnsEvent {
  std::string query;
  uint16_t id = 0;
  uint16_t type = 0;                      // 1 is A, 16 is TXT, 28 is AAAA.
  std::optional<uint16_t> code = {};      // 0 is NOERROR, 3 is NXDOMAIN.
  std::vector<std::string> aliases = {};  // The chain of CNAMEs.
  std::vector<Address> addresses = {};

  bool operator==(const DnsEvent&) const = default;
};

// The hellos of TLS, over TCP or in QUIC.
struct TlsEvent {
  std::optional<std::string> server_name = {};
  std::string alpn = {};  // The client's first choice, or in a log the one that was agreed.
  std::string ja4 = {};
  uint16_t version = 0;  // The server's choice, such as 0x0304 for TLS 1.3, or 0 if unknown.
  bool is_quic = false;

  bool operator==(const TlsEvent&) const = default;
};

// The head of one HTTP/1 request, and the status of its response.
struct HttpEvent {
  std::string method = {};  // Empty if only the response was seen.
  std::optional<std::string> host = {};
  std::optional<std::string> user_agent = {};
  std::optional<std::string> referrer = {};  // Only its host, since a path may hold a secret.
  uint16_t status = 0;                       // 0 if unknown.
  bool is_proxied = false;                   // It is a CONNECT, or asks for a whole URL.

  bool operator==(const HttpEvent&) const = default;
};

// A host gave its own name.
struct DhcpEvent {
  std::string host_name;
  Address address;

  bool operator==(const DhcpEvent&) const = default;
};

struct Event {
  Microseconds time{};  // Since 1970, in UTC.
  std::variant<DnsEvent, TlsEvent, HttpEvent, DhcpEvent> content;

  bool operator==(const Event&) const = default;
};

}  // namespace neuropulse
