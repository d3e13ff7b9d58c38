#include "net/protocols.h"

#include <algorithm>

namespace neuropulse {
namespace {

struct Pair {
  uint8_t protocol;
  uint8_t request;
  uint8_t reply;
};

constexpr std::array<Pair, 11> kPairs = {{{kIcmp, 8, 0},
                                          {kIcmp, 10, 9},
                                          {kIcmp, 13, 14},
                                          {kIcmp, 15, 16},
                                          {kIcmp, 17, 18},
                                          {kIcmp6, 128, 129},
                                          {kIcmp6, 130, 131},
                                          {kIcmp6, 133, 134},
                                          {kIcmp6, 135, 136},
                                          {kIcmp6, 139, 140},
                                          {kIcmp6, 144, 145}}};

bool IsServerPort(uint16_t port) {
  // Common services above the well-known range. Clients seldom send from these.
  constexpr std::array<uint16_t, 22> kRegistered = {1080, 1434, 1812, 1883, 2123, 2152, 3128, 3268,
                                                    3306, 3389, 4789, 5060, 5222, 5223, 5353, 5355,
                                                    5432, 6081, 6379, 6667, 8000, 8080};
  return (port > 0 && port < 1024) || std::ranges::binary_search(kRegistered, port);
}

}  // namespace

std::optional<uint8_t> IcmpPartner(uint8_t protocol, uint16_t type) {
  for (const Pair& pair : kPairs) {
    if (pair.protocol == protocol && pair.request == type) return pair.reply;
    if (pair.protocol == protocol && pair.reply == type) return pair.request;
  }
  return std::nullopt;
}

bool IsIcmpRequest(uint8_t protocol, uint16_t type) {
  return std::ranges::any_of(
      kPairs, [&](const Pair& pair) { return pair.protocol == protocol && pair.request == type; });
}

bool ComesFromServer(uint8_t protocol, uint16_t source_port, uint16_t destination_port) {
  if (!HasPorts(protocol) || !IsServerPort(source_port)) return false;
  return !IsServerPort(destination_port) || (protocol == kTcp && source_port < destination_port);
}

bool IsGroupAddress(const Address& address) {
  if (!address.is_v4()) return address.bytes[0] == 0xFF;
  return address.bytes[12] >> 4 == 0xE || std::all_of(&address.bytes[12], address.bytes.end(),
                                                      [](uint8_t byte) { return byte == 0xFF; });
}

bool IsLoopbackOrUnset(const Address& address) {
  constexpr uint8_t kLoopback = 127;
  if (!address.is_v4()) return FirstBits(address, 127) == Address();
  return address.bytes[12] == 0 || address.bytes[12] == kLoopback;
}

Address FirstBits(Address address, size_t bits) {
  if (bits / 8 >= address.bytes.size()) return address;
  address.bytes[bits / 8] &= 0xFF00 >> bits % 8;
  std::fill(address.bytes.begin() + static_cast<int>(bits / 8) + 1, address.bytes.end(), 0);
  return address;
}

bool HasBareHeaders(const FlowEnd& end) {
  return end.packets > 0 && end.ip_bytes == end.packets * (end.address.is_v4() ? 40 : 60);
}

FlowState StateWithoutHandshake(const Flow& flow) {
  if (flow.protocol != kUdp) return FlowState::kOth;
  if (flow.responder.packets == 0) return FlowState::kS0;
  return flow.originator.packets > 0 ? FlowState::kSf : FlowState::kShr;
}

}  // namespace neuropulse
