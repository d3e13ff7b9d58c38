#include "io/text.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/fail.h"

namespace neuropulse {

void Fold(std::string_view text, std::string& folded) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  NP_ASSERT(U_SUCCESS(status));
  folded.clear();
  icu::StringByteSink<std::string> sink(&folded);
  normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  if (const std::string_view trimmed = Trim(folded); trimmed.size() < folded.size()) {
    folded = trimmed;
  }
}

std::string Folded(std::string_view text) {
  std::string folded;
  Fold(text, folded);
  return folded;
}

bool IsUtf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string Count(size_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 60;
  if (text.size() <= kLongest) return fmt::format("'{}'", text);
  size_t length = kLongest;
  while (length > 0 && U8_IS_TRAIL(text[length])) --length;
  return fmt::format("'{}...'", text.substr(0, length));
}

std::string ShortList(std::vector<std::string> names) {
  constexpr size_t kShown = 8;
  const size_t total = names.size();
  names.resize(std::min(total, kShown));
  for (std::string& name : names) name = Quoted(name);
  return fmt::format("{}{}", fmt::join(names, ", "),
                     total > kShown ? fmt::format(" and {} more", total - kShown) : "");
}

std::string CsvCell(const Feature& feature, float value) {
  if (std::isnan(value) || (feature.categorical && value < 0)) return "";
  return feature.categorical ? CsvCell(feature.categories[static_cast<size_t>(value)])
                             : fmt::to_string(value);
}

size_t ParseSize(std::string_view text, const std::string& where) {
  constexpr double kLeast = 16e6;
  constexpr double kMost = 1e15;
  double size = 0;
  const char* end = std::from_chars(text.begin(), text.end(), size).ptr;
  const std::string unit = Folded({end, text.end()});
  const size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const std::string rest = unit.substr(power > 0 ? 1 : 0);
  const bool is_binary = power > 0 && (rest == "i" || rest == "ib");
  size *= std::pow(is_binary ? 1024 : 1000, power);
  const bool has_unit = is_binary || rest.empty() || rest == "b";
  if (!has_unit || std::isnan(size) || size < kLeast || size > kMost)
    Fail("{}: {} is not a size of 16MB or more, such as 512MB or 2GB", where, Quoted(text));
  return static_cast<size_t>(size);
}

std::string Printable(std::string_view text) {
  std::string printable;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
    if (character < 0) {
      for (size_t i = start; i < next; ++i) printable += fmt::format("\\x{:02x}", bytes[i]);
    } else if (u_charType(character) == U_CONTROL_CHAR ||
               u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) != 0) {
      printable += fmt::format("\\u{:04x}", character);
    } else {
      printable += text.substr(start, next - start);
    }
  }
  return printable;
}

std::string CsvCell(std::string_view text) {
  std::string cell = Printable(text);
  const bool plain_number =
      cell.starts_with('-') && cell.find_first_not_of("0123456789.", 1) == std::string::npos;
  if (cell.find_first_of("=+-@") == 0 && !plain_number) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace neuropulse
