// DNS messages (RFC 1035), and those of mDNS and LLMNR, which have the same form. The parser of
// glibc refuses a message that a snap length has cut off.
#pragma once

#include <cstddef>
#include <vector>

#include "decode/protocols/cursor.h"
#include "neuropulse/events.h"

namespace neuropulse {

inline constexpr size_t kDnsHeaderBytes = 12;

struct DnsMessage {
  bool is_response = false;
  bool is_exact = false;  // Its records end with its last byte, which other data rarely does.
  std::vector<DnsEvent> lookups;  // One for each question. Empty if it is not DNS.
};

// A quick test of the header, which few other protocols pass.
bool MayBeDns(ByteSpan message);
// Of a message that is cut off, it gives what is whole.
// Only mDNS asks several questions. Of any other message, the first is read.
DnsMessage ReadDns(ByteSpan message, bool is_mdns = false);

}  // namespace neuropulse
