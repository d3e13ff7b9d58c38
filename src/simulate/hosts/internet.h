#pragma once

#include <cstdint>
#include <string>

#include "base/random.h"
#include "net/name_lists.h"

namespace neuropulse::sim {

// How a server comes by its name.
enum class Standing : uint8_t {
  kNameless,
  kPopular,
  kOrganisation,
  kOrdinary,
  kHosted,
  kDynamic,
  kThrowaway,  // Registered for one campaign.
};

// The names and addresses of simulated servers.
class Internet {
 public:
  // Without a folder of lists, all but a few vendors' names are made up, and attackers' names and
  // all addresses are reserved ones.
  explicit Internet(const std::string& lists);

  // Empty for kNameless.
  std::string Name(Random& random, Standing standing) const;
  // As an algorithm makes them. The same `style` gives domains of the same kind.
  std::string GeneratedDomain(Random& random, uint64_t style) const;
  Address Server(Random& random, Provider provider) const;

 private:
  std::string Suffix(Random& random) const;

  NameLists lists_;
  bool is_listed_;
};

// Letters drawn evenly from `alphabet`.
std::string Letters(Random& random, size_t count,
                    std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz");

}  // namespace neuropulse::sim
