// Descriptors and sockets.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "neuropulse/flows.h"

namespace neuropulse {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

// Whether poll() finds any of `events` in that time.
bool IsReady(int descriptor, int events, std::chrono::milliseconds wait);

// Throws Error with `what` and errno's text.
[[noreturn]] void FailWithErrno(std::string_view what);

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

Microseconds TimeOfDay();

}  // namespace neuropulse
