// Names for simulated hosts and servers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/random.h"

namespace neuropulse::sim {

enum class Owner : uint8_t {
  kVendor,    // A well-known one.
  kStranger,  // A made-up domain.
  kSite,
  kAttacker,  // A made-up domain under a reserved TLD.
};

// It has at most `longest` letters, unless the owner has no name that short.
std::string ServerName(Random& random, Owner owner, size_t longest);

// A name with exactly that many letters, as programs ask for.
std::string AskedName(Random& random, size_t length);

// Labels of encoded data before the domain, as far as they fit into `length`.
std::string EncodedName(Random& random, const std::string& domain, size_t length);

std::string Domain(Random& random, Owner owner);
std::string ComputerName(Random& random);

}  // namespace neuropulse::sim
