#include <arpa/inet.h>

#include <algorithm>

#include "neuropulse/flows.h"

namespace neuropulse {
namespace {

constexpr std::array<uint8_t, 12> kV4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

}  // namespace

Address Address::FromV4(const uint8_t* four) {
  Address address;
  std::copy_n(four, 4, std::ranges::copy(kV4Prefix, address.bytes.begin()).out);
  return address;
}

Address Address::FromV6(const uint8_t* sixteen) {
  Address address;
  std::copy_n(sixteen, address.bytes.size(), address.bytes.begin());
  return address;
}

std::optional<Address> Address::Parse(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  std::array<uint8_t, 16> bytes{};
  if (text.size() >= terminated.size()) return std::nullopt;
  std::ranges::copy(text, terminated.begin());
  if (inet_pton(AF_INET, terminated.data(), bytes.data()) == 1) return FromV4(bytes.data());
  if (inet_pton(AF_INET6, terminated.data(), bytes.data()) == 1) return Address{bytes};
  return std::nullopt;
}

bool Address::is_v4() const {
  return std::equal(kV4Prefix.begin(), kV4Prefix.end(), bytes.begin());
}

std::string Address::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_v4() ? inet_ntop(AF_INET, &bytes[kV4Prefix.size()], text.data(), text.size())
                 : inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
}

}  // namespace neuropulse
