#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

struct FollowedLog {
  std::string path;
  std::string pattern = {};  // It matches rotated files in other folders than Zeek's own.
  // One of kZeekLogKinds, if the log was named by its folder. The pattern then matches all kinds.
  std::string_view kind = {};

  // Zeek makes such a log only when it has a row for it.
  bool is_optional() const { return !kind.empty() && kind != "conn"; }
};

// The file at `path`, or for a folder of Zeek's a log of each kind, conn first. They need not
// exist.
std::vector<FollowedLog> LogsAt(const std::string& path, const std::string& pattern);

}  // namespace neuropulse
