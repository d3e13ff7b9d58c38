#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "neuropulse/address.h"

namespace neuropulse {

enum class Provider : uint8_t {
  kNone,
  kCloud,    // Anyone can rent an address there.
  kCdn,      // It serves many sites at each address.
  kService,  // It runs only its own services there.
};

// Public lists of names and networks. docs/relations.md names the files of their folder.
struct NameLists {
  // Throws Error for a bad, missing or empty list.
  static NameLists Read(const std::string& folder);

  std::vector<std::string> popular;
  std::vector<std::string> organisations;
  std::vector<std::string> ordinary;  // Harmless, and known to few.
  std::vector<std::string> rented;    // Anyone can get a name or a page under these.
  std::vector<std::string> dynamic;
  std::vector<std::pair<Subnet, Provider>> providers;
};

}  // namespace neuropulse
