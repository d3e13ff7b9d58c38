// One entry of a list of indicators, from the forms in which people write it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "neuropulse/address.h"

namespace neuropulse {

struct Indicator {
  enum Kind : uint8_t { kNetwork, kDomain, kJa4 };

  Kind kind = kNetwork;
  Subnet network = {};    // An address has all 128 bits.
  std::string text = {};  // A domain in lower-case ASCII, or a JA4.
};

// It takes defanged forms and wildcards, and a URL or an endpoint stands for its host.
std::optional<Indicator> ParseIndicator(std::string_view word);

}  // namespace neuropulse
