#include "io/toml.h"

#include "base/fail.h"
#include "io/line_reader.h"

namespace neuropulse {
namespace {

constexpr size_t kMaxTextBytes = 16384;

}  // namespace

TomlText ReadTomlText(const std::string& path) {
  LineReader lines(path);
  TomlText file{.name = lines.name()};
  for (std::string_view line; file.text.size() <= kMaxTextBytes && lines.Next(line);) {
    file.text.append(line).push_back('\n');
  }
  return file;
}

toml::table ParseToml(std::string_view text, std::string_view source, size_t first_secret_line) {
  if (text.size() > kMaxTextBytes)
    Fail("{}: settings are limited to {} bytes", source, kMaxTextBytes);
  try {
    return toml::parse(text, source);
  } catch (const toml::parse_error& error) {
    const size_t line = error.source().begin.line;
    Fail("{}:{}: {}", source, line,
         line < first_secret_line ? error.description() : "this is not TOML; text goes in quotes");
  }
}

}  // namespace neuropulse
