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

// Whether a FlowSummary's service passes requests on to others, as a resolver or a proxy does.
bool IsRelay(uint32_t service);

}  // namespace neuropulse
