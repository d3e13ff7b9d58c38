#include "decode/protocols/tls.h"

#include <algorithm>
#include <utility>

#include "decode/protocols/ja4.h"
#include "net/names.h"

namespace neuropulse {
namespace {

constexpr uint8_t kHandshakeRecord = 22;
constexpr uint16_t kSupportedVersions = 43;

// Clients add these values at random, to keep servers tolerant (RFC 8701).
bool IsGrease(uint16_t value) { return (value & 0x0F0F) == 0x0A0A && value >> 8 == (value & 255); }

std::vector<uint16_t> ValuesOf(ByteSpan list) {
  std::vector<uint16_t> values;
  values.reserve(list.size() / 2);
  for (Cursor cursor(list); cursor.rest().size() >= 2;) {
    if (const uint16_t value = cursor.U16(); !IsGrease(value)) values.push_back(value);
  }
  return values;
}

// Calls visit(type, data) for each one that is whole.
void ForEachExtension(ByteSpan extensions, const auto& visit) {
  for (Cursor cursor(extensions); !cursor.empty();) {
    const uint16_t type = cursor.U16();
    Cursor data(cursor.Sized(2));
    if (!cursor.is_cut()) visit(type, data);
  }
}

TlsEvent ReadClientHello(uint16_t version, Cursor& body, bool is_whole, bool is_quic) {
  constexpr uint16_t kSignatureAlgorithms = 13;
  TlsEvent event{.is_quic = is_quic};
  Ja4Parts parts{.is_quic = is_quic, .version = version, .ciphers = ValuesOf(body.Sized(2))};
  body.Sized(1);  // The methods of compression.
  const ByteSpan extensions = body.empty() ? ByteSpan() : body.Sized(2);
  ForEachExtension(extensions, [&](uint16_t type, Cursor& data) {
    if (!IsGrease(type)) parts.extensions.push_back(type);
    if (type == kServerNameExtension && !event.server_name) {
      data.Take(3);  // The list's length, and the type of its only name.
      const ByteSpan name = data.Sized(2);
      if (!data.is_cut()) event.server_name = HostName(TextOf(name));
    } else if (type == kAlpnExtension) {
      parts.alpn = TextOf(Cursor(data.Sized(2)).Sized(1));
    } else if (type == kSignatureAlgorithms) {
      parts.signatures = ValuesOf(data.Sized(2));
    } else if (type == kSupportedVersions) {
      const std::vector<uint16_t> versions = ValuesOf(data.Sized(1));
      if (!versions.empty()) parts.version = std::ranges::max(versions);
    }
  });
  event.alpn = AsciiText(parts.alpn);
  if (!is_whole || body.is_cut()) return event;
  event.server_name = event.server_name.value_or("");
  event.ja4 = Ja4(std::move(parts));
  return event;
}

// TLS 1.3 poses as 1.2, and gives its version in an extension.
TlsEvent ReadServerHello(uint16_t version, Cursor& body, bool is_whole) {
  constexpr uint16_t kTls12 = 0x0303;
  TlsEvent event{.version = is_whole || version < kTls12 ? version : uint16_t{0}};
  body.Take(3);  // The cipher and the method of compression.
  ForEachExtension(body.Sized(2), [&](uint16_t type, Cursor& data) {
    if (type == kSupportedVersions) event.version = data.U16();
  });
  return event;
}

}  // namespace

bool StartsHello(ByteSpan stream) {
  return stream.size() >= 6 && stream[0] == kHandshakeRecord && stream[1] == 3 && stream[2] <= 4 &&
         (stream[5] == kClientHello || stream[5] == kServerHello);
}

std::vector<uint8_t> HandshakeOf(ByteSpan stream) {
  std::vector<uint8_t> handshake;
  constexpr int kMostRecords = 512;  // This bounds the work for each segment of a hello.
  Cursor records(stream);
  for (int i = 0;
       i < kMostRecords && !HasWholeMessage(handshake) && records.U8() == kHandshakeRecord; ++i) {
    records.Take(2);
    const ByteSpan fragment = records.Sized(2);
    handshake.insert(handshake.end(), fragment.begin(), fragment.end());
  }
  return handshake;
}

bool HasWholeMessage(ByteSpan handshake) {
  Cursor cursor(handshake);
  cursor.U8();
  cursor.Sized(3);
  return !cursor.is_cut();
}

std::optional<TlsEvent> ReadHello(ByteSpan handshake, bool is_quic) {
  constexpr size_t kRandomBytes = 32;
  Cursor message(handshake);
  const uint8_t type = message.U8();
  Cursor body(message.Sized(3));
  const uint16_t version = body.U16();
  body.Take(kRandomBytes);
  const bool has_session = body.Sized(1).size() <= kRandomBytes;
  // The drafts of TLS 1.3 had versions from 0x7F00 on.
  if ((version >> 8 != 3 && version >> 8 != 0x7F) || !has_session) return std::nullopt;
  if (type == kClientHello) return ReadClientHello(version, body, !message.is_cut(), is_quic);
  if (type == kServerHello) return ReadServerHello(version, body, !message.is_cut());
  return std::nullopt;
}

}  // namespace neuropulse
