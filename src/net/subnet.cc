#include <endian.h>

#include <array>
#include <bit>
#include <charconv>

#include "base/fail.h"
#include "io/text.h"
#include "neuropulse/flows.h"

namespace neuropulse {

bool Subnet::Holds(const Address& other) const {
  const auto number = [](const Address& of) {
    const auto [high, low] = std::bit_cast<std::array<uint64_t, 2>>(of.bytes);
    return __uint128_t{be64toh(high)} << 64 | be64toh(low);
  };
  return bits == 0 || (number(address) ^ number(other)) >> (128 - bits) == 0;
}

Subnet Subnet::Parse(std::string_view text, const std::string& where) {
  if (text == "*") return {};
  const size_t slash = text.find('/');
  const std::optional<Address> address = Address::Parse(text.substr(0, slash));
  const size_t width = text.find(':') == std::string_view::npos ? 32 : 128;
  size_t bits = width;
  bool is_whole = true;
  if (slash != std::string_view::npos) {
    const auto [end, error] = std::from_chars(text.begin() + slash + 1, text.end(), bits);
    is_whole = error == std::errc() && end == text.end();
  }
  if (!address || !is_whole || bits > width)
    Fail("{}: {} is not an address, or a network such as 10.0.0.0/8", where, Quoted(text));
  return {*address, 128 - width + bits};
}

}  // namespace neuropulse
