#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>

#include "neuropulse/flows.h"

namespace neuropulse {

// The address of a socket.
struct Endpoint {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  // HOST:PORT or [IPV6]:PORT. Without a host it is loopback. Throws Error, starting with `where`.
  static Endpoint Parse(std::string_view text, const std::string& where);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  Address address() const;
  uint16_t port() const;
};

std::string EndpointText(const Address& address, uint16_t port);

}  // namespace neuropulse
