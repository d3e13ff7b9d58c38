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
    words_ = one_way || std::tie(source, source_port) < std::tie(destination, destination_port)
                 ? WordsOf(source, destination, ports(source_port, destination_port))
                 : WordsOf(destination, source, ports(destination_port, source_port));
  }

  bool operator==(const FlowKey&) const = default;

  struct Hash {
    size_t operator()(const FlowKey& key) const { return hash(key.words_); }
    SeededHash hash;
  };

 private:
  SeededHash::Words words_;
};

}  // namespace neuropulse
