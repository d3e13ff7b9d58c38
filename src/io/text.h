#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/records.h"

namespace neuropulse {

// Without the spaces, tabs and NULs around it.
inline std::string_view Trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\0'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

// Sets `folded` to the form in which texts are compared: Unicode's NFKC_Casefold, trimmed.
void Fold(std::string_view text, std::string& folded);
std::string Folded(std::string_view text);

bool IsUtf8(std::string_view text);

std::string Count(size_t count);  // 12,345

// Bytes from "512MB", "2 GiB" or the like, of at least 16 MB. Throws Error, starting with `where`.
size_t ParseSize(std::string_view text, const std::string& where);

// In quotes and shortened, for a message.
std::string Quoted(std::string_view text);

// The first few, quoted, for a message.
std::string ShortList(std::vector<std::string> names);

// Quoted where CSV needs it, and never something that a spreadsheet would run as a formula.
std::string CsvCell(std::string_view text);
// For a record's value: a number, the name of a category, or nothing if it is missing or unknown.
std::string CsvCell(const Feature& feature, float value);

// A map that finds a string_view without making a string.
struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};
template <typename T>
using TextMap = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

}  // namespace neuropulse
