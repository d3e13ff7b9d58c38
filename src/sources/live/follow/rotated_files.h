// Finds the older files of a log.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "sources/live/follow/followed_log.h"
#include "sources/live/follow/log_file.h"
#include "sources/live/follow/zeek_archive.h"

namespace neuropulse {

struct RotatedFile {
  Listed listed;
  std::string path;
  ZeekSpan span;

  bool operator==(const RotatedFile&) const = default;
};

// Those that were changed at `since` or later, the oldest first. They are looked for beside the
// log, where Zeek's tools put them, and by its pattern.
std::vector<RotatedFile> ListRotatedFiles(const FollowedLog& log, std::chrono::nanoseconds since);

// Those that Zeek has rotated, and that have yet to be archived.
std::vector<RotatedFile> ListQueuedFiles(const std::string& log);

}  // namespace neuropulse
