#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/random.h"
#include "neuropulse/address.h"

namespace neuropulse {

// The same in every run and every release.
inline uint64_t StableHash(std::string_view text, uint64_t seed = 0) {
  Random hash(seed);
  for (const unsigned char byte : text) hash.Mix(byte);
  return hash.Next();
}

inline uint64_t StableHash(const Address& address) {
  const auto words = std::bit_cast<std::array<uint64_t, 2>>(address.bytes);
  return Random(Random(words[0]).Next() ^ words[1]).Next();
}

}  // namespace neuropulse
