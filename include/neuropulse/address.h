#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace neuropulse {

// IPv6, or IPv4 mapped into it.
struct Address {
  std::array<uint8_t, 16> bytes{};

  static Address FromV4(const uint8_t* four);
  static Address FromV6(const uint8_t* sixteen);
  static std::optional<Address> Parse(std::string_view text);

  bool is_v4() const;
  std::string ToString() const;
  auto operator<=>(const Address&) const = default;
};

struct Subnet {
  Address address;
  size_t bits = 0;  // Of all 128.

  // 10.0.0.0/8, one address, or * for all. Throws Error, starting with `where`, for other text.
  static Subnet Parse(std::string_view text, const std::string& where);

  bool Holds(const Address& other) const;
};

}  // namespace neuropulse
