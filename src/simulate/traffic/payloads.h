// Events as the bytes that a client and a server send.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "neuropulse/events.h"

namespace neuropulse::sim {

// The start of a message in each direction. Either is empty if the event does not have it, or if
// it cannot be written, as QUIC's hellos cannot.
struct Exchange {
  std::string request;
  std::string reply;
};

// `protocol` is the flow's.
Exchange Encode(const Event& event, uint8_t protocol);

// What a DNS query over UDP takes beside the letters of its name.
inline constexpr size_t kQueryOverhead = 18;

// Each made-up TLS client has ciphers and extensions of its own. Encode takes the one that has the
// event's JA4. For any other JA4 it takes one by a hash, so a capture shows another, but always
// the same.
inline constexpr size_t kTlsClients = 64;

// A handshake of that client with a server that takes its highest version. Both texts may be empty.
TlsEvent HandshakeOfClient(size_t client, const std::string& server_name, const std::string& alpn);

}  // namespace neuropulse::sim
