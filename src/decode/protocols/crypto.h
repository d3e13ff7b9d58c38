// The calls of OpenSSL that JA4 and QUIC need. Each thread keeps its contexts, since making one
// takes longer than the work.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "decode/protocols/cursor.h"

namespace neuropulse {

using Digest = std::array<uint8_t, 32>;
using AesBlock = std::array<uint8_t, 16>;

Digest Sha256(std::string_view text);
Digest HmacSha256(ByteSpan key, ByteSpan data);

// These use the first 16 bytes of the key, and the first 12 of the nonce.
AesBlock EncryptAesBlock(const Digest& key, ByteSpan block);
// `sealed` ends with the tag. The result is empty if that is wrong.
std::vector<uint8_t> OpenAesGcm(const Digest& key, const Digest& nonce, ByteSpan header,
                                ByteSpan sealed);

}  // namespace neuropulse
