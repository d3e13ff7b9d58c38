#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>

namespace neuropulse {

struct TomlText {
  std::string name;  // For errors.
  std::string text;
};

// Stops soon after the size that ParseToml refuses.
TomlText ReadTomlText(const std::string& path);

// Throws Error with the line and the cause.
toml::table ParseToml(std::string_view text, std::string_view source);

}  // namespace neuropulse
