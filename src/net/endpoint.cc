#include "net/endpoint.h"

#include <netdb.h>
#include <netinet/in.h>

#include <charconv>
#include <cstring>

#include "base/fail.h"
#include "io/text.h"

namespace neuropulse {

Endpoint Endpoint::Parse(std::string_view text, const std::string& where) {
  const size_t colon = text.rfind(':');
  const std::string_view port = text.substr(colon + 1);
  std::string_view host = colon == std::string_view::npos ? "" : text.substr(0, colon);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.begin(), port.end(), number);
  if (error != std::errc() || end != port.end() ||
      (!has_brackets && host.find(':') != std::string_view::npos))
    Fail("{}: {} is not a port, ADDRESS:PORT or [ADDRESS]:PORT", where, Quoted(text));
  const std::string name(host.empty() || host == "localhost" ? "127.0.0.1" : host);
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(name.c_str(), std::string(port).c_str(), &wanted, &found))
    Fail("{}: {}: {}", where, Quoted(name), gai_strerror(code));
  Endpoint endpoint{.size = found->ai_addrlen};
  std::memcpy(&endpoint.storage, found->ai_addr, endpoint.size);
  freeaddrinfo(found);
  return endpoint;
}

Address Endpoint::address() const {
  if (storage.ss_family == AF_INET6)
    return Address::FromV6(reinterpret_cast<const sockaddr_in6*>(&storage)->sin6_addr.s6_addr);
  return Address::FromV4(
      reinterpret_cast<const uint8_t*>(&reinterpret_cast<const sockaddr_in*>(&storage)->sin_addr));
}

uint16_t Endpoint::port() const {
  return ntohs(storage.ss_family == AF_INET6
                   ? reinterpret_cast<const sockaddr_in6*>(&storage)->sin6_port
                   : reinterpret_cast<const sockaddr_in*>(&storage)->sin_port);
}

std::string EndpointText(const Address& address, uint16_t port) {
  return address.is_v4() ? fmt::format("{}:{}", address.ToString(), port)
                         : fmt::format("[{}]:{}", address.ToString(), port);
}

}  // namespace neuropulse
