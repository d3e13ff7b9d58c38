#pragma once

#include <span>
#include <vector>

#include "neuropulse/flows.h"

namespace neuropulse {

// The site's own networks.
class HomeNetworks {
 public:
  // Without any, they are the private and link-local ranges of IPv4 and IPv6.
  explicit HomeNetworks(std::span<const Subnet> subnets = {});

  bool Holds(const Address& address) const;

 private:
  std::vector<Subnet> subnets_;
};

}  // namespace neuropulse
