#include "incidents/wording.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "io/text.h"
#include "net/endpoint.h"
#include "net/zeek_terms.h"

namespace neuropulse {
namespace {

double ToDigits(double amount, int digits) {
  const double unit = std::pow(10.0, std::floor(std::log10(amount)) + 1 - digits);
  return std::round(amount / unit) * unit;
}

std::string EstimateText(size_t count) {
  return count < kExactCount
             ? Count(count)
             : "about " + Count(std::llround(ToDigits(static_cast<double>(count), 2)));
}

}  // namespace

std::string Rounded(double amount) {
  if (amount < 9.95) return amount < 0.005 ? "0" : fmt::format("{:.2g}", amount);
  return Count(std::llround(ToDigits(std::min(amount, 1e18), 3)));
}

std::string SizeText(double bytes) {
  constexpr std::array kUnits = {"bytes", "kB", "MB", "GB", "TB"};
  if (std::round(bytes) == 1) return "1 byte";
  size_t unit = 0;
  for (; bytes >= (unit == 0 ? 10'000 : 1000) && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{} {}", Rounded(unit == 0 ? std::round(bytes) : bytes), kUnits[unit]);
}

std::string SpanText(double seconds) {
  if (seconds < 1) return Rounded(1000 * seconds) + " ms";
  if (seconds < 120) return Rounded(seconds) + " s";
  if (seconds < 7200) return Rounded(seconds / 60) + " min";
  return seconds < 172'800 ? Rounded(seconds / 3600) + " h" : Rounded(seconds / 86'400) + " days";
}

std::string SpanText(Microseconds span) {
  return SpanText(std::chrono::duration<double>(span).count());
}

std::string AmountText(Unit unit, float value) {
  if (unit == Unit::kSize) return SizeText(value);
  if (unit == Unit::kMilliseconds) return SpanText(value / 1000.0);
  if (unit == Unit::kPercent && value > 99 && value < 99.95) return "99%";
  return Rounded(value < 1 ? value : std::round(value)) + (unit == Unit::kPercent ? "%" : "");
}

std::string PhraseText(std::string_view phrase, const std::string& amount) {
  const size_t variation = phrase.find("varies by");
  if (variation != std::string_view::npos && amount.starts_with('0'))
    return fmt::format("{}hardly varies", phrase.substr(0, variation));
  return fmt::format(fmt::runtime(phrase), amount);
}

bool FitsInterval(double seconds, size_t events, Microseconds span) {
  constexpr double kFactor = 1.5;
  const double expected = seconds * (static_cast<double>(events) - 1);
  const double actual = std::chrono::duration<double>(span).count();
  return expected > 0 && expected <= kFactor * actual && actual <= kFactor * expected;
}

std::string Counted(size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", Count(count), thing, count == 1 ? "" : "s");
}

std::string Estimated(size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", EstimateText(count), thing, count == 1 ? "" : "s");
}

std::string_view DirectionName(Direction direction) {
  constexpr std::array kNames = {"inbound", "outbound", "internal", "external"};
  return kNames[static_cast<size_t>(direction)];
}

std::string_view StatusName(IncidentStatus status) {
  constexpr std::array kNames = {"opened", "updated", "closed"};
  return kNames[static_cast<size_t>(status)];
}

std::string ServiceText(uint8_t protocol, uint16_t port) {
  if (protocol == kSctp) return fmt::format("sctp/{}", port);
  if (!HasPorts(protocol) && !IsIcmp(protocol)) return fmt::format("ip/{}", protocol);
  return fmt::format("{}/{}", TransportName(protocol), port);
}

std::string AsOneWord(const std::string& name) {
  std::string word;
  for (const char c : name) {
    const bool is_mark = std::string_view(" ()>").find(c) != std::string_view::npos;
    word += is_mark ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return word;
}

std::string ShortName(const std::string& name, size_t longest) {
  std::string word = AsOneWord(name);
  if (word.size() > longest) word.replace(0, word.size() - longest, "...");
  return word;
}

std::string PartyText(const Party& party, size_t longest) {
  std::string text = party.address.ToString();
  const std::string name = ShortName(party.name, longest);
  if (party.relay_port) {
    text = fmt::format("{} via {}", name, EndpointText(party.address, *party.relay_port));
  } else if (!name.empty()) {
    text = fmt::format("{} ({})", name, text);
  }
  return party.hosts > 1 ? fmt::format("{} and {} more", text, EstimateText(party.hosts - 1))
                         : text;
}

std::string TimeText(Microseconds time) {
  return fmt::format("{:%F %T}",
                     fmt::gmtime(std::chrono::floor<std::chrono::seconds>(time).count()));
}

}  // namespace neuropulse
