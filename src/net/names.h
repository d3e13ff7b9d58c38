// Text from traffic, in the form that events.h promises.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "neuropulse/flows.h"

namespace neuropulse {

// Printable ASCII, with \xHH for any other byte, and cut to a length that no real value reaches.
std::string AsciiText(std::string_view text);

// The same in lower case and without a final dot, for a DNS name, an SNI or a DHCP host name.
std::string HostName(std::string_view text);

// The host of "example.org:8080", "[::1]:80" or a whole URL, without credentials, port or path.
std::string HostOf(std::string_view authority_or_url);

// The host of a Referer. For a relative one, that is the request's own.
std::string ReferrerOf(std::string_view url, const std::optional<std::string>& own_host);

// Whether a request line with this method and target is meant for a proxy.
bool IsProxyRequest(std::string_view method, std::string_view target);

// Of a name longer than DNS allows, only the end is kept, where its domain is.
std::string_view ForFlow(std::string_view name);

// Unless the flow has that word already.
void AddService(std::string_view word, Flow& flow);

// Adds what the event says of its flow: the service, and the server's name unless it has one.
void NameBy(const Event& event, Flow& flow);

// The ports on which a client is taken to speak to a proxy, even if its request was not seen.
inline bool IsProxyPort(uint16_t port) { return port == 1080 || port == 3128; }

// What a registrar or a hosting service hands out, such as example.co.uk, by the public suffix
// list. An address, or a name that has no such part, is returned whole.
std::string_view RegisteredDomain(const std::string& name);
// Whether a registry hands out the names under it, as for com and co.uk, and not for github.io.
bool IsRegistrySuffix(const std::string& name);
// Whether the name's last label is a top-level domain of the Internet.
bool HasRegistry(const std::string& name);

// The whole labels in which both names end.
std::string_view CommonEnd(std::string_view name, std::string_view other);

}  // namespace neuropulse
