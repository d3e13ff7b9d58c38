// An incident's id depends only on what it is about and on the hour in which it opened. So a run
// that comes to it by another way, as after a restart, gives it the same.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "base/random.h"
#include "neuropulse/flows.h"

namespace neuropulse {

// The same in every run.
inline uint64_t StableHash(std::string_view text, uint64_t seed = 0) {
  Random hash(seed);
  for (const unsigned char byte : text) hash.Mix(byte);
  return hash.Next();
}

struct Identity {
  uint64_t subject = 0;  // A hash of the sensor, the class and the host.
  int64_t opened = 0;    // In hours since 1970.

  uint64_t id() const {
    Random hash(subject);
    hash.Mix(opened);
    return hash.Next() >> 13;
  }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(subject, opened);
  }
};

}  // namespace neuropulse
