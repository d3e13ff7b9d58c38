#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decode/protocols/cursor.h"
#include "neuropulse/events.h"

namespace neuropulse {

// Finds the names that hosts give in DHCP (RFC 2131). A client's request and the server's answer
// are in different flows, so one reader serves them all.
class DhcpReader {
 public:
  static bool IsDhcp(ByteSpan message);

  // An event, if the message settles which name an address has.
  std::optional<DhcpEvent> Read(ByteSpan message);

 private:
  struct Client {
    uint64_t hardware_address = 0;
    std::string host_name;
  };

  std::vector<Client> clients_;  // The recent ones, placed by their hardware addresses.
};

}  // namespace neuropulse
