#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <random>
#include <tuple>

#include "traffic/protocols.h"

namespace neuropulse {

// The same for both directions of a flow.
class FlowKey {
 public:
  FlowKey(uint8_t protocol, const Address& source, uint16_t source_port, const Address& destination,
          uint16_t destination_port) {
    using Words = std::array<uint64_t, 2>;
    const auto from = std::bit_cast<Words>(source.bytes);
    const auto to = std::bit_cast<Words>(destination.bytes);
    const bool one_way = IsIcmp(protocol) && !IcmpPartner(protocol, source_port);
    const auto ports = [&](uint64_t first, uint64_t second) {
      return uint64_t{one_way} << 40 | uint64_t{protocol} << 32 | first << 16 | second;
    };
    words_ = one_way || std::tie(from, source_port) < std::tie(to, destination_port)
                 ? std::array{from[0], from[1], to[0], to[1], ports(source_port, destination_port)}
                 : std::array{to[0], to[1], from[0], from[1], ports(destination_port, source_port)};
  }

  bool operator==(const FlowKey&) const = default;

  // Multiply-shift hashing with a random key, so that a sender cannot choose flows that collide.
  class Hash {
   public:
    Hash() {
      std::random_device device;
      for (auto& factor : factors_) {
        for (int part = 0; part < 4; ++part) factor = factor << 32 | device();
      }
    }

    size_t operator()(const FlowKey& key) const {
      __uint128_t sum = factors_.back();
      for (size_t i = 0; i < key.words_.size(); ++i) sum += factors_[i] * key.words_[i];
      return static_cast<size_t>(sum >> 64);
    }

   private:
    std::array<__uint128_t, 6> factors_{};
  };

 private:
  std::array<uint64_t, 5> words_;
};

}  // namespace neuropulse
