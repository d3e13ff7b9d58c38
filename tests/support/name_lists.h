#pragma once

#include "net/name_lists.h"

namespace neuropulse {

inline NameLists SmallLists() {
  return {.popular = {"www.search.com", "weather.com", "co.uk"},
          .organisations = {"university.edu"},
          .ordinary = {"leather.com", "feather.org", "theater.net", "research.com"},
          .rented = {"pages.net"},
          .dynamic = {"dynamic.org"},
          .providers = {{Subnet::Parse("198.51.100.0/24", ""), Provider::kCloud},
                        {Subnet::Parse("198.51.100.128/25", ""), Provider::kCdn},
                        {Subnet::Parse("2001:db8:1::/48", ""), Provider::kService}}};
}

}  // namespace neuropulse
