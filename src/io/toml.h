#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace neuropulse {

struct TomlText {
  std::string name;  // For errors.
  std::string text;
};

// Stops soon after the size that ParseToml refuses.
TomlText ReadTomlText(const std::string& path);

// Throws Error with the line and the cause. A cause may quote the text, so from `first_secret_line`
// on it is left out.
toml::table ParseToml(std::string_view text, std::string_view source,
                      size_t first_secret_line = SIZE_MAX);

}  // namespace neuropulse
