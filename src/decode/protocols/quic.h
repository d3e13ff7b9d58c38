#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "decode/protocols/cursor.h"
#include "decode/protocols/reassembly.h"
#include "neuropulse/events.h"

namespace neuropulse {

// Adds the data of the CRYPTO frames in an Initial packet that has been opened.
void AddCryptoFrames(ByteSpan frames, Reassembly& handshake);

// Finds the client's hello in QUIC's Initial packets. Their keys follow from a connection id that
// is sent in the clear (RFC 9001, section 5.2).
class QuicReader {
 public:
  explicit QuicReader(ReassemblyPool& pool) : hello_(pool) {}

  // Whether the datagram begins with an Initial packet of a known version.
  static bool StartsWithInitial(ByteSpan datagram);

  // For the datagrams of both ends. It gives each connection's hello once.
  std::optional<TlsEvent> Read(ByteSpan datagram, bool from_originator);

 private:
  Reassembly hello_;
  std::string first_id_;   // The client's first name for the server, which the keys come from.
  std::string server_id_;  // The server's own.
  std::optional<bool> client_is_originator_;
  bool has_hello_ = false;
};

}  // namespace neuropulse
