#include "net/home_networks.h"

#include <algorithm>

namespace neuropulse {

HomeNetworks::HomeNetworks(std::span<const Subnet> subnets)
    : subnets_(subnets.begin(), subnets.end()) {
  if (!subnets.empty()) return;
  for (const char* text :
       {"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "fc00::/7", "fe80::/10"})
    subnets_.push_back(Subnet::Parse(text, "home"));
}

bool HomeNetworks::Holds(const Address& address) const {
  return std::ranges::any_of(subnets_, [&](const Subnet& subnet) { return subnet.Holds(address); });
}

}  // namespace neuropulse
