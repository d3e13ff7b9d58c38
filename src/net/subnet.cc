#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "io/text.h"
#include "neuropulse/flows.h"

namespace neuropulse {

bool Subnet::Holds(const Address& other) const {
  const size_t whole = bits / 8;
  return std::equal(address.bytes.begin(), address.bytes.begin() + whole, other.bytes.begin()) &&
         (bits % 8 == 0 || (address.bytes[whole] ^ other.bytes[whole]) >> (8 - bits % 8) == 0);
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
