#include "decode/protocols/quic.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "decode/protocols/crypto.h"
#include "decode/protocols/tls.h"

namespace neuropulse {
namespace {

using Salt = std::array<uint8_t, 20>;

constexpr Salt kSaltV1 = {0x38, 0x76, 0x2c, 0xf7, 0xf5, 0x59, 0x34, 0xb3, 0x4d, 0x17,
                          0x9a, 0xe6, 0xa4, 0xc8, 0x0c, 0xad, 0xcc, 0xbb, 0x7f, 0x0a};
constexpr Salt kSaltV2 = {0x0d, 0xed, 0xe3, 0xde, 0xf7, 0x00, 0xa6, 0xdb, 0x81, 0x93,
                          0x81, 0xbe, 0x6e, 0x26, 0x9d, 0xcb, 0xf9, 0xbd, 0x2e, 0xd9};
constexpr Salt kSaltDraft29 = {0xaf, 0xbf, 0xec, 0x28, 0x99, 0x93, 0xd2, 0x4c, 0x9e, 0x97,
                               0x86, 0xf1, 0x9c, 0x61, 0x11, 0xe0, 0x43, 0x90, 0xa8, 0x99};
constexpr Salt kSaltDraft23 = {0xc3, 0xee, 0xf7, 0x12, 0xc7, 0x2e, 0xbb, 0x5a, 0x11, 0xa7,
                               0xd2, 0x43, 0x2b, 0xb4, 0x63, 0x65, 0xbe, 0xf9, 0xf5, 0x02};

struct QuicVersions {
  uint32_t first;
  uint32_t last;
  const Salt& salt;
  uint8_t initial_type = 0;
  std::string_view label = "quic ";
};

constexpr std::array<QuicVersions, 6> kQuicVersions = {{
    {1, 1, kSaltV1},
    {0x6B3343CF, 0x6B3343CF, kSaltV2, 1, "quicv2 "},  // RFC 9369
    {0xFF000021, 0xFF000022, kSaltV1},
    {0xFF00001D, 0xFF000020, kSaltDraft29},
    {0xFF000017, 0xFF00001C, kSaltDraft23},
    {0xFACEB002, 0xFACEB00E, kSaltDraft23},  // Meta's apps
}};

struct Initial {
  const QuicVersions* version;
  std::string_view destination_id;
  std::string_view source_id;
  ByteSpan header;  // Up to the packet number.
  ByteSpan rest;    // Empty if it is cut off.
};

uint64_t VarInt(Cursor& cursor) {
  const uint8_t first = cursor.U8();
  const size_t more = (size_t{1} << (first >> 6)) - 1;
  return uint64_t{first & 0x3FU} << 8 * more | cursor.Number(more);
}

// Null unless the next packet is an Initial.
const QuicVersions* VersionOf(Cursor& datagram) {
  const uint8_t flags = datagram.U8();
  if (flags < 0x80) return nullptr;
  const uint32_t number = datagram.U32();
  for (const QuicVersions& known : kQuicVersions) {
    if (number >= known.first && number <= known.last && (flags >> 4 & 3) == known.initial_type)
      return &known;
  }
  return nullptr;
}

std::optional<Initial> TakeInitial(Cursor& datagram) {
  constexpr size_t kLongestId = 20;
  const ByteSpan packet = datagram.rest();
  const QuicVersions* version = VersionOf(datagram);
  if (version == nullptr) return std::nullopt;
  const std::string_view destination = TextOf(datagram.Sized(1));
  const std::string_view source = TextOf(datagram.Sized(1));
  if (std::max(destination.size(), source.size()) > kLongestId) return std::nullopt;
  datagram.Take(VarInt(datagram));  // The token.
  const uint64_t length = VarInt(datagram);
  const ByteSpan header = packet.first(packet.size() - datagram.rest().size());
  const ByteSpan rest = datagram.Take(length);
  return Initial{version, destination, source, header, datagram.is_cut() ? ByteSpan() : rest};
}

ByteSpan BytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// HKDF-Expand-Label of RFC 8446. Up to 32 bytes take a single round.
Digest ExpandLabel(const Digest& secret, std::string_view prefix, std::string_view label,
                   char length) {
  constexpr std::string_view kTls = "tls13 ";
  std::string info = {0, length, static_cast<char>(kTls.size() + prefix.size() + label.size())};
  info.append(kTls).append(prefix).append(label).append({0, 1});
  return HmacSha256(secret, BytesOf(info));
}

// The frames, or nothing if a client did not seal them with the keys of that id.
std::vector<uint8_t> OpenInitial(const Initial& packet, std::string_view id) {
  constexpr size_t kLongestNumber = 4;
  constexpr size_t kNonceBytes = 12;
  if (packet.rest.size() < kLongestNumber + sizeof(AesBlock)) return {};
  const std::string_view prefix = packet.version->label;
  const Digest secret =
      ExpandLabel(HmacSha256(packet.version->salt, BytesOf(id)), "", "client in", 32);
  const AesBlock mask =
      EncryptAesBlock(ExpandLabel(secret, prefix, "hp", 16), packet.rest.subspan(kLongestNumber));
  std::vector<uint8_t> header(packet.header.begin(), packet.header.end());
  header[0] ^= mask[0] & 0x0F;
  const size_t number_bytes = (header[0] & 3) + 1;
  Digest nonce = ExpandLabel(secret, prefix, "iv", kNonceBytes);
  for (size_t i = 0; i < number_bytes; ++i) {
    header.push_back(packet.rest[i] ^ mask[1 + i]);
    nonce[kNonceBytes - number_bytes + i] ^= header.back();
  }
  return OpenAesGcm(ExpandLabel(secret, prefix, "key", 16), nonce, header,
                    packet.rest.subspan(number_bytes));
}

}  // namespace

bool QuicReader::StartsWithInitial(ByteSpan datagram) {
  Cursor cursor(datagram);
  return TakeInitial(cursor).has_value();
}

void AddCryptoFrames(ByteSpan frames, Reassembly& handshake) {
  enum Frame : uint8_t { kPadding, kPing, kAcknowledge, kAcknowledgeWithEcn, kCrypto = 6 };
  for (Cursor cursor(frames); !cursor.empty();) {
    const uint8_t type = cursor.U8();
    if (type == kCrypto) {
      const uint64_t offset = VarInt(cursor);
      handshake.Add(offset, cursor.Take(VarInt(cursor)));
    } else if (type == kAcknowledge || type == kAcknowledgeWithEcn) {
      VarInt(cursor);
      VarInt(cursor);
      uint64_t numbers = 1 + 2 * VarInt(cursor) + (type == kAcknowledgeWithEcn ? 3 : 0);
      for (; numbers > 0 && !cursor.empty(); --numbers) VarInt(cursor);
    } else if (type != kPadding && type != kPing) {
      return;
    }
  }
}

std::optional<TlsEvent> QuicReader::Read(ByteSpan datagram, bool from_originator) {
  constexpr int kMostPackets = 4;  // This bounds the work for a datagram.
  constexpr uint16_t kTls13 = 0x0304;
  Cursor cursor(datagram);
  for (int count = 0; count < kMostPackets; ++count) {
    const std::optional<Initial> packet = TakeInitial(cursor);
    if (!packet) break;
    if (client_is_originator_ == !from_originator) {
      server_id_ = packet->source_id;
      break;
    }
    const bool is_known = client_is_originator_ && (packet->destination_id == first_id_ ||
                                                    packet->destination_id == server_id_);
    if (is_known && has_hello_) break;
    std::vector<uint8_t> frames =
        is_known ? OpenInitial(*packet, first_id_) : std::vector<uint8_t>();
    if (frames.empty()) {
      // A retry, or another connection between the same ports, begins with another id.
      frames = OpenInitial(*packet, packet->destination_id);
      if (frames.empty()) break;
      first_id_ = packet->destination_id;
      client_is_originator_ = from_originator;
      has_hello_ = false;
      hello_.Clear();
    }
    AddCryptoFrames(frames, hello_);
  }
  if (!HasWholeMessage(hello_.Whole())) return std::nullopt;
  std::optional<TlsEvent> hello = ReadHello(hello_.Whole(), /*is_quic=*/true);
  hello_.Clear();
  has_hello_ = true;
  if (hello) hello->version = kTls13;  // QUIC has no other.
  return hello;
}

}  // namespace neuropulse
