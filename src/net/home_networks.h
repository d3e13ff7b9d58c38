#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "neuropulse/flows.h"

namespace neuropulse {

// The site's own networks.
class HomeNetworks {
 public:
  // Without any, they are the private and link-local ranges of IPv4 and IPv6.
  explicit HomeNetworks(std::span<const Subnet> subnets = {}) {
    for (const Subnet& subnet : subnets) Add(subnet);
    if (!subnets.empty()) return;
    for (const char* text : {"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16",
                             "fc00::/7", "fe80::/10"})
      Add(Subnet::Parse(text, "home"));
  }

  bool Holds(const Address& address) const {
    const auto words = std::bit_cast<Words>(address.bytes);
    return std::ranges::any_of(networks_, [&](const Network& network) {
      return (((words[0] ^ network.address[0]) & network.mask[0]) |
              ((words[1] ^ network.address[1]) & network.mask[1])) == 0;
    });
  }

 private:
  using Words = std::array<uint64_t, 2>;
  struct Network {
    Words address;
    Words mask;
  };

  void Add(const Subnet& subnet) {
    Address mask;
    for (size_t bit = 0; bit < subnet.bits; ++bit) mask.bytes[bit / 8] |= 0x80U >> bit % 8;
    networks_.push_back(
        {std::bit_cast<Words>(subnet.address.bytes), std::bit_cast<Words>(mask.bytes)});
  }

  std::vector<Network> networks_;
};

}  // namespace neuropulse
