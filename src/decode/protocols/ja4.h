// JA4, FoxIO's fingerprint of a TLS client.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

inline constexpr uint16_t kServerNameExtension = 0;
inline constexpr uint16_t kAlpnExtension = 16;

// From a client's hello, in its order and without GREASE values.
struct Ja4Parts {
  bool is_quic = false;
  uint16_t version = 0;  // The highest that it offers.
  std::vector<uint16_t> ciphers = {};
  std::vector<uint16_t> extensions = {};
  std::vector<uint16_t> signatures = {};
  std::string_view alpn = {};  // The first.
};

// Such as t13d1516h2_8daaf6152771_e5627efa2ab1.
std::string Ja4(Ja4Parts parts);

}  // namespace neuropulse
