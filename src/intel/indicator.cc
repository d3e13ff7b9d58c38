#include "intel/indicator.h"

#include <unicode/bytestream.h>
#include <unicode/idna.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <memory>

#include "net/names.h"
#include "neuropulse/error.h"

namespace neuropulse {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

bool HasOnly(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

std::string Refanged(std::string_view word) {
  std::string text(word);
  if (text.find_first_of("[({\\") == std::string::npos) return text;
  for (const char* dot : {"[.]", "(.)", "{.}", "[dot]", "(dot)", "\\."})
    boost::ireplace_all(text, dot, ".");
  boost::replace_all(text, "[:]", ":");
  boost::replace_all(text, "[://]", "://");
  boost::replace_all(text, "[/]", "/");
  return text;
}

// Such as t13d1516h2_8daaf6152771_02713d6af862. Only the two letters of the ALPN have a case.
std::optional<Indicator> AsJa4(const std::string& word) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  if (word.size() != 36 || word[10] != '_' || word[23] != '_') return std::nullopt;
  std::string ja4 = HostName(word);
  if (ja4.size() != word.size() || !HasOnly(ja4.substr(0, 1), "tqd") ||
      !HasOnly(ja4.substr(4, 4), kDecimalDigits) ||
      !HasOnly(ja4.substr(11, 12) + ja4.substr(24), kHexDigits))
    return std::nullopt;
  if (ja4[0] == word[0]) ja4.replace(8, 2, word, 8, 2);
  return Indicator{.kind = Indicator::kJa4, .text = ja4};
}

// DNS and TLS carry an international name as Punycode. Empty if it has no such form.
std::string InPunycode(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::IDNA> idna(
      icu::IDNA::createUTS46Instance(UIDNA_NONTRANSITIONAL_TO_ASCII, status));
  if (!idna) return "";
  std::string ascii;
  icu::StringByteSink<std::string> sink(&ascii);
  icu::IDNAInfo info;
  idna->nameToASCII_UTF8(name, sink, info, status);
  return U_SUCCESS(status) != 0 && info.hasErrors() == 0 ? ascii : "";
}

// A last label of digits is a mistyped address.
bool IsDomain(std::string_view name) {
  constexpr size_t kLongest = 253;
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos && name.size() <= kLongest && !name.starts_with('.') &&
         name.find("..") == std::string_view::npos &&
         HasOnly(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") &&
         !HasOnly(name.substr(dot + 1), "0123456789-");
}

}  // namespace

std::optional<Indicator> ParseIndicator(std::string_view word) {
  if (word.starts_with("||") && word.ends_with('^')) word = word.substr(2, word.size() - 3);
  std::string text = Refanged(word);
  if (std::optional<Indicator> ja4 = AsJa4(text)) return ja4;
  const size_t scheme = text.find("://");
  const size_t start = scheme < text.find('/') ? scheme + 3 : 0;
  const size_t path = std::min(text.find_first_of("/?", start), text.size());
  std::string host = text.substr(start, path - start);
  if (host.starts_with("*.") || host.starts_with('.')) host.erase(0, host.find('.') + 1);
  if (std::ranges::any_of(host, [](unsigned char c) { return c > '~'; })) host = InPunycode(host);
  // An address of mail names a sender, and not its provider's servers.
  if (start == 0 && host.find('@') != std::string::npos) return std::nullopt;
  host = HostOf(host);

  const std::optional<Address> address = Address::Parse(host);
  if (!address) {
    if (!IsDomain(host)) return std::nullopt;
    return Indicator{.kind = Indicator::kDomain, .text = host};
  }
  const std::string rest = text.substr(path);
  if (start > 0 || rest.size() < 2 || !HasOnly(rest, "/.0123456789"))
    return Indicator{.network = {*address, 128}};
  try {
    return Indicator{.network = Subnet::Parse(host + rest, "")};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace neuropulse
