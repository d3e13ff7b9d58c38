#include "decode/protocols/ja4.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "decode/protocols/crypto.h"

namespace neuropulse {
namespace {

// This runs for some forty values of each hello, where fmt::join would take most of its time.
std::string HexList(const std::vector<uint16_t>& values) {
  std::string list;
  list.reserve(5 * values.size());
  for (const uint16_t value : values) {
    if (!list.empty()) list += ',';
    for (const int shift : {12, 8, 4, 0}) list += "0123456789abcdef"[value >> shift & 15];
  }
  return list;
}

// The first 48 bits.
uint64_t ShortHash(const std::string& text) {
  return text.empty() ? 0 : Cursor(Sha256(text)).Number(6);
}

std::string_view VersionMark(uint16_t version) {
  constexpr std::array kMarks = {"s3", "10", "11", "12", "13"};
  return version >= 0x0300 && version <= 0x0304 ? kMarks[version - 0x0300] : "00";
}

std::string AlpnMark(std::string_view alpn) {
  if (alpn.empty()) return "00";
  const auto first = static_cast<uint8_t>(alpn.front());
  const auto last = static_cast<uint8_t>(alpn.back());
  const auto is_plain = [](uint8_t c) { return c < 128 && std::isalnum(c) != 0; };
  if (is_plain(first) && is_plain(last)) return {alpn.front(), alpn.back()};
  return fmt::format("{:x}{:x}", first >> 4, last & 15);
}

}  // namespace

std::string Ja4(Ja4Parts parts) {
  constexpr size_t kMostCounted = 99;
  const size_t extensions = parts.extensions.size();
  const bool has_name = std::erase(parts.extensions, kServerNameExtension) > 0;
  std::erase(parts.extensions, kAlpnExtension);
  std::ranges::sort(parts.ciphers);
  std::ranges::sort(parts.extensions);
  std::string offer = HexList(parts.extensions);
  if (!parts.signatures.empty()) offer += '_' + HexList(parts.signatures);
  return fmt::format(FMT_COMPILE("{}{}{}{:02}{:02}{}_{:012x}_{:012x}"), parts.is_quic ? 'q' : 't',
                     VersionMark(parts.version), has_name ? 'd' : 'i',
                     std::min(parts.ciphers.size(), kMostCounted),
                     std::min(extensions, kMostCounted), AlpnMark(parts.alpn),
                     ShortHash(HexList(parts.ciphers)), ShortHash(offer));
}

}  // namespace neuropulse
