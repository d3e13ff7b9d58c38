#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <random>

#include "neuropulse/flows.h"

namespace neuropulse {

// Multiply-shift hashing with a random key, so that a sender cannot choose values that collide.
class SeededHash {
 public:
  using Words = std::array<uint64_t, 5>;

  SeededHash() {
    std::random_device device;
    for (auto& factor : factors_) {
      for (int part = 0; part < 4; ++part) factor = factor << 32 | device();
    }
  }

  uint64_t operator()(const Words& words) const {
    __uint128_t sum = factors_.back();
    for (size_t i = 0; i < words.size(); ++i) sum += factors_[i] * words[i];
    return static_cast<uint64_t>(sum >> 64);
  }

  void Fields(const auto& visit) { visit("factors", factors_); }

 private:
  std::array<__uint128_t, 6> factors_{};
};

inline SeededHash::Words WordsOf(const Address& first, const Address& second, uint64_t rest) {
  const auto a = std::bit_cast<std::array<uint64_t, 2>>(first.bytes);
  const auto b = std::bit_cast<std::array<uint64_t, 2>>(second.bytes);
  return {a[0], a[1], b[0], b[1], rest};
}

}  // namespace neuropulse
