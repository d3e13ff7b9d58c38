#pragma once

#include <cstdint>

namespace neuropulse {

enum class PortUse : uint8_t {
  kWeb,       // 80 and 443.
  kSpareWeb,  // Such as 8080.
  kKnown,     // Hosts commonly call a service of the Internet there. ICMP and the like count too.
  kUnknown,
};

PortUse UseOfPort(uint8_t protocol, uint16_t port);

}  // namespace neuropulse
