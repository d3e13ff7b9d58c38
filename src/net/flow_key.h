#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "net/hash.h"
#include "net/protocols.h"

namespace neuropulse {

// The same for both directions of a flow.
class FlowKey {
 public:
  FlowKey(uint8_t protocol, const Address& source, uint16_t source_port, const Address& destination,
          uint16_t destination_port) {
    const bool one_way = IsIcmp(protocol) && !IcmpPartner(protocol, source_port);
    const auto ports = [&](uint64_t first, uint64_t second) {
      return uint64_t{one_way} << 40 | uint64_t{protocol} << 32 | first << 16 | second;
    };
    // Any order of the ends will do, and that of whole words is the quickest to find.
    const auto [a0, a1, b0, b1, forward] =
        WordsOf(source, destination, ports(source_port, destination_port));
    words_ = one_way || std::tie(a1, a0, source_port) < std::tie(b1, b0, destination_port)
                 ? SeededHash::Words{a0, a1, b0, b1, forward}
                 : SeededHash::Words{b0, b1, a0, a1, ports(destination_port, source_port)};
  }

  // The comparison of arrays would call memcmp for each packet.
  bool operator==(const FlowKey& other) const {
    uint64_t difference = 0;
    for (size_t i = 0; i < words_.size(); ++i) difference |= words_[i] ^ other.words_[i];
    return difference == 0;
  }

  const SeededHash::Words& words() const { return words_; }

  struct Hash {
    size_t operator()(const FlowKey& key) const { return hash(key.words_); }
    SeededHash hash;
  };

 private:
  SeededHash::Words words_;
};

}  // namespace neuropulse
