#include "relations/ports.h"

#include <algorithm>
#include <array>
#include <utility>

#include "net/protocols.h"

namespace neuropulse {

PortUse UseOfPort(uint8_t protocol, uint16_t port) {
  constexpr std::array kSpareWebPorts = {81, 8000, 8008, 8080, 8081, 8443, 8888};
  // clang-format off
  constexpr std::array kKnownPorts = {
      21, 22, 37, 43, 53, 88, 123, 389, 636, 853, 873, 4460, 9418, 11371,  // Files, time and names.
      25, 110, 143, 465, 587, 993, 995,                                    // Mail.
      161, 162, 514, 2055, 4317, 5044, 6514, 8125, 9997, 10050, 10051,     // Monitoring.
      1433, 1521, 3306, 5432, 6379, 9092, 9093, 27017,                     // Databases and queues.
      1883, 5671, 5672, 5683, 5684, 7547, 8883,                            // Devices.
      4070, 5222, 5223, 5228, 5229, 5230,                                  // Push and chat.
      554, 1935, 3074, 5060, 5061, 5349,                                   // Media and games.
      500, 1194, 1701, 1723, 2408, 3544, 4500, 9993, 41641, 51820,         // VPNs.
      5938, 6568, 8333, 22000, 22067, 51413};                              // Remote help, and P2P.
  // STUN, BitTorrent, Zoom, Google's STUN, Steam and traceroute.
  constexpr std::array<std::pair<int, int>, 6> kKnownRanges = {
      {{3478, 3481}, {6881, 6889}, {8801, 8810}, {19302, 19309}, {27015, 27050}, {33434, 33534}}};
  // clang-format on
  if (!HasPorts(protocol)) return PortUse::kKnown;
  if (port == 80 || port == 443) return PortUse::kWeb;
  if (std::ranges::count(kSpareWebPorts, port) > 0) return PortUse::kSpareWeb;
  const auto holds = [&](const auto& range) { return port >= range.first && port <= range.second; };
  return std::ranges::count(kKnownPorts, port) > 0 || std::ranges::any_of(kKnownRanges, holds)
             ? PortUse::kKnown
             : PortUse::kUnknown;
}

}  // namespace neuropulse
