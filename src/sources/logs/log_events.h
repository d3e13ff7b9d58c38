// What the readers of Zeek's and Suricata's events share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "neuropulse/flows.h"

namespace neuropulse {

// `ends`, with the one event at its start.
template <typename Content>
Flow WithEvent(Flow ends, Content content) {
  ends.events.push_back({ends.start, std::move(content)});
  return ends;
}

// From a number, or from a name such as AAAA or NXDOMAIN. An unknown type is 0.
uint16_t DnsTypeOf(std::string_view text);
std::optional<uint16_t> DnsCodeOf(std::string_view text);

// Adds an address, or else a CNAME if the answer `may_be_alias`.
void AddAnswer(std::string_view answer, bool may_be_alias, DnsEvent& dns);

// From TLSv12, TLS 1.2, 1.2 or the like. Otherwise 0.
uint16_t TlsVersionOf(std::string_view text);

// An HTTP request as a log gives it. Each part may be empty.
struct LoggedRequest {
  std::string_view method;
  std::string_view target;
  std::string_view host;
  std::string_view user_agent;
  std::string_view referrer;
  std::string_view status;
};
HttpEvent HttpEventOf(const LoggedRequest& request);

// The lease of the first of `addresses` that is one. Nothing if there is none, or no name.
std::optional<Flow> LeaseOf(Microseconds time, std::string_view host_name,
                            std::initializer_list<std::string_view> addresses);

}  // namespace neuropulse
