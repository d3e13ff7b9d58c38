// Where Zeek's tools put a log after its rotation, and what they call it.
//
// Zeek renames conn.log in its own folder, or into a folder log-queue. Then zeekctl's archive-log
// or zeek-archiver compresses it into a folder for the day, and deletes the plain file.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neuropulse {

// Of 2026-01-05-09-00-00. Zeek writes local times without a zone, so they compare only with each
// other.
std::optional<std::chrono::sys_seconds> ParseZeekTime(std::string_view text);

// The times in the name of a rotated file.
struct ZeekSpan {
  std::optional<std::chrono::sys_seconds> opened;
  std::optional<std::chrono::sys_seconds> closed;

  bool operator==(const ZeekSpan&) const = default;
};

class ZeekArchive {
 public:
  // `log` need not be Zeek's. Then nothing is found.
  explicit ZeekArchive(const std::filesystem::path& log);

  // The folders in which rotated files wait to be archived.
  std::vector<std::filesystem::path> Queues() const;
  // The folders of the days that may hold a file that was changed at `since` or later.
  std::vector<std::filesystem::path> Days(std::chrono::nanoseconds since) const;

  // It has no times unless the name is one that Zeek's tools give to this log.
  ZeekSpan SpanOf(const std::filesystem::path& file) const;

 private:
  std::filesystem::path log_;    // With its links resolved.
  std::filesystem::path named_;  // The folder, as the user named it.
};

}  // namespace neuropulse
