#pragma once

#include <string_view>

namespace neuropulse {

// The bytes of models/traffic.model.
std::string_view BuiltInModelBytes();

}  // namespace neuropulse
