#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "neuropulse/error.h"

namespace neuropulse {

// Reports a bad file or setting.
template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] inline void AssertionFailed(const char* condition, const char* function) {
  std::fprintf(stderr, "neuropulse: internal error in %s: %s\n", function, condition);
  std::abort();
}

}  // namespace neuropulse

// For our own mistakes, never for input. It stays on in release builds.
#define NP_ASSERT(condition) \
  ((condition) ? void() : ::neuropulse::AssertionFailed(#condition, __func__))
