#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "intel/indicator.h"
#include "neuropulse/incidents.h"

namespace neuropulse {

// The entries of all lists. A look-up costs one probe for each label of a name, or for each length
// of prefix that the lists have, however many entries there are.
class IntelTable {
 public:
  static constexpr size_t kMostEntries = 5'000'000;

  // The entries that follow belong to it.
  void AddList(const std::string& name) { lists_.push_back(name); }
  // Of two equal entries, the first stays.
  void Add(const Indicator& indicator, size_t line, std::string_view note);
  size_t size() const { return networks_.size() + domains_.size() + fingerprints_.size(); }

  // Each gives the narrowest entry.
  std::optional<IntelMatch> FindAddress(const Address& address, bool with_networks) const;
  std::optional<IntelMatch> FindName(std::string_view name) const;
  std::optional<IntelMatch> FindFingerprint(uint64_t stable_hash) const;

 private:
  struct Origin {
    uint32_t list;
    uint32_t line;
    uint32_t note;  // Where it starts in `notes_`.
  };
  using Prefix = std::pair<std::array<uint8_t, 16>, uint8_t>;

  uint32_t KeepNote(std::string_view note);
  IntelMatch MatchOf(const Origin& origin, std::string entry) const;

  std::vector<std::string> lists_;
  std::string notes_ = std::string(1, '\0');  // Each ends with a NUL.
  uint32_t last_note_ = 0;
  absl::flat_hash_map<Prefix, Origin> networks_;
  std::array<std::vector<uint8_t>, 2> lengths_;  // For IPv6 and IPv4, falling.
  // By 64 bits of a hash. A domain's text is not kept, since it is the end of the name it matches.
  absl::flat_hash_map<uint64_t, Origin> domains_;
  absl::flat_hash_map<uint64_t, std::pair<Origin, std::string>> fingerprints_;
};

}  // namespace neuropulse
