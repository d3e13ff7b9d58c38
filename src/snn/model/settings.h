#pragma once

#include <string_view>

#include "neuropulse/settings.h"

namespace neuropulse {

// Throws Error for a value that is out of range, or sizes that do not fit together.
void CheckSettings(const Settings& settings, std::string_view source);

size_t TokenCount(const Settings& settings);

// Whether the rates also reach the logits directly, around the attention.
bool HasBypass(const Settings& settings);

// The k of Eq. 9.
size_t KeysPerQuery(const Settings& settings);

// Among how many keys a query chooses those.
size_t WindowSize(const Settings& settings);

}  // namespace neuropulse
