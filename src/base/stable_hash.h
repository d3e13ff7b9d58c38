#pragma once

#include <cstdint>
#include <string_view>

#include "base/random.h"

namespace neuropulse {

// The same in every run and every release.
inline uint64_t StableHash(std::string_view text, uint64_t seed = 0) {
  Random hash(seed);
  for (const unsigned char byte : text) hash.Mix(byte);
  return hash.Next();
}

}  // namespace neuropulse
