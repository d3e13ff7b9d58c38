#include "tables/identifiers.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>
#include <string>
#include <vector>

#include "io/text.h"

namespace neuropulse {
namespace {

constexpr std::string_view kId = "an identifier";
constexpr std::string_view kAddress = "an address";
constexpr std::string_view kTime = "a timestamp";
constexpr size_t kFewestRowsForAPattern = 16;

// std::regex recurses, so it never sees a long text.
bool Matches(std::string_view text, const std::regex& pattern) {
  return text.size() <= 64 && std::regex_match(text.begin(), text.end(), pattern);
}

bool IsIpAddress(std::string_view text) {
  std::array<unsigned char, sizeof(in6_addr)> parsed{};
  const std::string address(text);
  return inet_pton(AF_INET6, address.c_str(), parsed.data()) == 1;
}

// Whole numbers that count up, or that do once they are sorted.
bool IsRowNumber(const std::deque<float>& values) {
  size_t steps = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] != std::floor(values[i])) return false;
    steps += i > 0 && values[i] - values[i - 1] == 1 ? 1 : 0;
  }
  if (steps * 20 >= values.size() * 19) return true;
  const auto [low, high] = std::ranges::minmax(values);
  if (!(high - low < 1.25F * static_cast<float>(values.size()))) return false;
  std::vector<bool> seen(static_cast<size_t>(high - low) + 1);
  for (const float value : values) {
    const auto index = static_cast<size_t>(value - low);
    if (seen[index]) return false;
    seen[index] = true;
  }
  return true;
}

// Never falling and mostly rising, as a clock or a counter does.
bool RisesWithTheRow(const std::deque<float>& values) {
  size_t rises = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    if (!(values[i] >= values[i - 1])) return false;
    rises += values[i] > values[i - 1] ? 1 : 0;
  }
  return rises * 10 > values.size() * 9;
}

// Within ten years of each other, between 2001 and 2039, in seconds or a thousandth part of them.
bool IsTime(const std::deque<float>& values) {
  float low = INFINITY;
  float high = -INFINITY;
  for (const float value : values) {
    low = std::min(low, value);  // These pass over a NaN.
    high = std::max(high, value);
  }
  if (low > 1.99e13F && high < 2.04e13F) return true;  // YYYYMMDDhhmmss
  return std::ranges::any_of(std::array{1.0F, 1e3F, 1e6F, 1e9F}, [&](float unit) {
    return low > 1e9F * unit && high < 2.2e9F * unit && high - low < 3.2e8F * unit;
  });
}

}  // namespace

std::string_view IdentifierByName(std::string_view name, const TableLayout& layout) {
  static const std::regex answer(
      "(detailed|binary|multi|attack|class)?(label|class)(1|id|code|name|num|encoded)?|"
      "(is)?attack(cat|category|type|name)?");
  static const std::regex id(
      "id|idx|index|no|row|(row|record|flow|pkseq|session|ue)(id|no|num|number)|uu?id|guid|"
      "unnamed:[0-9]+|rnti|pci|imsi");
  static const std::regex address(
      "(s|d|src|dst|dest|source|destination|ipv[46]src|ipv[46]dst)?(ip|mac|addr|address|ipaddr|"
      "ipaddress)|ip(src|dst)|id(orig|resp)h|idorigp|(s|l4src|src|source|tcpsrc|udpsrc)port");
  static const std::regex time(
      "ts|time|date|datetime|epoch|.*timestamp.*|(s|l|start|end|last|frame|event)time");
  static const std::regex id_suffix(".*[ _.-]id");
  static const std::regex time_suffix(".*[ _.-](date|datetime|ts)");

  const std::string key = ColumnKey(name);
  if (key.empty()) return "has no name";
  if (std::ranges::count(layout.labels, key) + std::ranges::count(layout.leaks, key) > 0 ||
      Matches(key, answer)) {
    return kGivesAnswerAway;
  }
  if (Matches(key, id) || Matches(Folded(name), id_suffix)) return kId;
  if (Matches(key, address)) return kAddress;
  return Matches(key, time) || Matches(Folded(name), time_suffix) ? kTime : "";
}

std::string_view IdentifierByText(std::string_view folded_cell) {
  static const std::regex address(
      R"((\d{1,3}\.){3}\d{1,3}([:/]\d+)?|([0-9a-f]{2}[:-]){5}[0-9a-f]{2})");
  static const std::regex time(R"((\d{1,4}[-/.](\d{1,2}|[a-z]{3})[-/.]\d{1,4}([ t].*)?)|)"
                               R"((.*[ t])?\d{1,2}:\d\d(:\d\d)?([.,]\d+)?([ z+-].*)?)");
  if (Matches(folded_cell, address) || IsIpAddress(folded_cell)) return kAddress;
  return Matches(folded_cell, time) ? kTime : "";
}

std::string_view IdentifierByNumbers(const std::deque<float>& values) {
  if (values.size() < kFewestRowsForAPattern) return "";
  if (IsRowNumber(values)) return "a row number";
  if (IsTime(values)) return kTime;
  return RisesWithTheRow(values) ? "rises with the row, as a clock does" : "";
}

}  // namespace neuropulse
