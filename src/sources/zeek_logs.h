// The names that Zeek and Corelight give their log files.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace neuropulse {

inline constexpr std::array<std::string_view, 6> kZeekLogKinds = {"conn", "dns",  "ssl",
                                                                  "http", "quic", "dhcp"};

// Which of kZeekLogKinds a file is, by its name without the folder: `conn.log`,
// `conn.09:00:00-10:00:00.log.gz`, `conn_20260105_09:00:00-10:00:00+0000.log.gz`, `conn.log.1` or
// `json_streaming_conn.log`. Other logs, such as `conn_long.log`, and editors' leftovers have none.
inline std::optional<std::string_view> ZeekLogKind(std::string_view file_name) {
  constexpr std::string_view kStreaming = "json_streaming_";
  constexpr std::array<std::string_view, 14> kLeftovers = {
      "~",    "#",    ".swp",  ".swo", ".bak", ".orig",   ".save",
      ".tmp", ".rej", ".part", ".md5", ".sig", ".sha256", ":Zone.Identifier"};
  if (std::ranges::any_of(kLeftovers, [&](auto end) { return file_name.ends_with(end); }))
    return std::nullopt;
  if (file_name.starts_with(kStreaming)) file_name.remove_prefix(kStreaming.size());
  for (const std::string_view kind : kZeekLogKinds) {
    if (!file_name.starts_with(kind) || file_name.size() < kind.size() + 2) continue;
    const char mark = file_name[kind.size()];
    const char next = file_name[kind.size() + 1];
    const bool has_date = (mark == '_' || mark == '-') && next >= '0' && next <= '9';
    if (mark == '.' || has_date) return kind;
  }
  return std::nullopt;
}

}  // namespace neuropulse
