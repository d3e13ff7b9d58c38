// Kinds of service, by port. The model sees the kind and never the number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace neuropulse {

std::vector<std::string> ServiceKinds();

// An index into those. For ICMP, `port` is the type.
size_t ServiceKind(uint8_t protocol, uint16_t port);

}  // namespace neuropulse
