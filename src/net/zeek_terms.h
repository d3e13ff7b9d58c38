// Values as Zeek's logs write them.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <string>
#include <string_view>

#include "net/protocols.h"

namespace neuropulse {

inline std::string SecondsText(Microseconds time) {
  const int64_t size = std::chrono::abs(time).count();
  return fmt::format(FMT_COMPILE("{}{}.{:06}"), time.count() < 0 ? "-" : "", size / 1'000'000,
                     size % 1'000'000);
}

inline std::string_view TransportName(uint8_t protocol) {
  if (protocol == kTcp) return "tcp";
  if (protocol == kUdp) return "udp";
  return IsIcmp(protocol) ? "icmp" : "unknown_transport";
}

}  // namespace neuropulse
