// Text from traffic, in the form that events.h promises.
#pragma once

#include <string>
#include <string_view>

#include "neuropulse/events.h"

namespace neuropulse {

// Printable ASCII, with \xHH for any other byte, and cut to a length that no real value reaches.
std::string AsciiText(std::string_view text);

// The same in lower case and without a final dot, for a DNS name, an SNI or a DHCP host name.
std::string HostName(std::string_view text);

// The host of "example.org:8080", "[::1]:80" or a whole URL, without credentials, port or path.
std::string HostOf(std::string_view authority_or_url);

// Whether a request line with this method and target is meant for a proxy.
bool IsProxyRequest(std::string_view method, std::string_view target);

// What a registrar or a hosting service hands out, such as example.co.uk, by the public suffix
// list. An address, or a name that has no such part, is returned whole.
std::string_view RegisteredDomain(const std::string& name);

}  // namespace neuropulse
