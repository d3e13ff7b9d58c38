#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "base/fail.h"

namespace neuropulse {

// Copying a JSON value recurses, so a hostile depth is refused while it is parsed.
inline nlohmann::json ParseJson(std::string_view text) {
  static constexpr int kMaxDepth = 16;
  return nlohmann::json::parse(text, [](int depth, auto /*event*/, const auto& /*value*/) {
    if (depth > kMaxDepth) Fail("its JSON is nested more than {} deep", kMaxDepth);
    return true;
  });
}

}  // namespace neuropulse
