#include "intel/intel_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/stable_hash.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

constexpr uint8_t kAllBits = 128;
constexpr uint8_t kBitsBeforeV4 = 96;

uint64_t DomainKey(std::string_view domain) { return std::hash<std::string_view>()(domain); }

}  // namespace

uint32_t IntelTable::KeepNote(std::string_view note) {
  constexpr size_t kLongestNote = 200;
  constexpr size_t kMostBytes = 100'000'000;
  note = note.substr(0, note.find('\0'));
  size_t size = std::min(note.size(), kLongestNote);
  while (size < note.size() && (note[size] & 0xC0) == 0x80) --size;  // To a whole character.
  note = note.substr(0, size);
  if (note == &notes_[last_note_]) return last_note_;
  if (note.empty() || notes_.size() > kMostBytes) return 0;
  last_note_ = notes_.size();
  (notes_ += note) += '\0';
  return last_note_;
}

void IntelTable::Add(const Indicator& indicator, size_t line, std::string_view note) {
  const Origin origin{static_cast<uint32_t>(lists_.size() - 1), static_cast<uint32_t>(line),
                      KeepNote(note)};
  if (indicator.kind == Indicator::kDomain) {
    domains_.try_emplace(DomainKey(indicator.text), origin);
  } else if (indicator.kind == Indicator::kJa4) {
    fingerprints_.try_emplace(StableHash(indicator.text), origin, indicator.text);
  } else {
    const Address first = FirstBits(indicator.network.address, indicator.network.bits);
    const auto bits = static_cast<uint8_t>(indicator.network.bits);
    networks_.try_emplace({first.bytes, bits}, origin);
    std::vector<uint8_t>& lengths = lengths_[first.is_v4() ? 1 : 0];
    const auto at = std::ranges::lower_bound(lengths, bits, std::greater());
    if (at == lengths.end() || *at != bits) lengths.insert(at, bits);
  }
}

IntelMatch IntelTable::MatchOf(const Origin& origin, std::string entry) const {
  return {lists_[origin.list], origin.line, std::move(entry), &notes_[origin.note]};
}

std::optional<IntelMatch> IntelTable::FindAddress(const Address& address,
                                                  bool with_networks) const {
  for (const uint8_t bits : lengths_[address.is_v4() ? 1 : 0]) {
    if (bits < kAllBits && !with_networks) break;
    const Address first = FirstBits(address, bits);
    const auto found = networks_.find({first.bytes, bits});
    if (found == networks_.end()) continue;
    if (bits == kAllBits) return MatchOf(found->second, first.ToString());
    return MatchOf(found->second, fmt::format("{}/{}", first.ToString(),
                                              bits - (first.is_v4() ? kBitsBeforeV4 : 0)));
  }
  return std::nullopt;
}

std::optional<IntelMatch> IntelTable::FindName(std::string_view name) const {
  if (domains_.empty()) return std::nullopt;
  for (size_t dot = 0; (dot = name.find('.')) != std::string_view::npos;
       name.remove_prefix(dot + 1)) {
    if (const auto found = domains_.find(DomainKey(name)); found != domains_.end())
      return MatchOf(found->second, std::string(name));
  }
  return std::nullopt;
}

std::optional<IntelMatch> IntelTable::FindFingerprint(uint64_t stable_hash) const {
  const auto found = fingerprints_.find(stable_hash);
  if (found == fingerprints_.end()) return std::nullopt;
  return MatchOf(found->second.first, found->second.second);
}

}  // namespace neuropulse
