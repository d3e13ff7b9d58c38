// The hellos of TLS (RFC 8446), which are sent in the clear.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "decode/protocols/cursor.h"
#include "neuropulse/events.h"

namespace neuropulse {

inline constexpr uint8_t kClientHello = 1;
inline constexpr uint8_t kServerHello = 2;

// Whether a stream goes on with a record that begins with a hello.
bool StartsHello(ByteSpan stream);
// The handshake messages in the first records of such a stream, as far as it has them.
std::vector<uint8_t> HandshakeOf(ByteSpan stream);
// Whether they hold all of the first message.
bool HasWholeMessage(ByteSpan handshake);

// Nothing if the first message is no hello. One that is cut off gives what is visible.
std::optional<TlsEvent> ReadHello(ByteSpan handshake, bool is_quic);

}  // namespace neuropulse
