#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sources/live/follow/gap_finder.h"
#include "sources/live/follow/log_file.h"
#include "sources/live/follow/rotated_files.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Takes the lines of a log that is followed.
class LineSink {
 public:
  virtual ~LineSink() = default;

  virtual void StartFile() = 0;
  virtual void Take(std::string_view line, const std::string& file, size_t number) = 0;
};

// All that a LogTail needs to go on after a restart.
struct TailCursor {
  Bookmark place;
  std::deque<Bookmark> history;
  std::chrono::nanoseconds since{};
};

// Gives each whole line of a log once, in order, however the log is rotated and whether or not we
// ran at the time. The *live* file is the one at the path.
class LogTail {
 public:
  LogTail(FollowedLog log, LineSink& sink, Metrics& metrics);

  // Returns whether there may be more at once.
  bool Read();

  size_t files_left() const { return files_left_; }

  bool has_half_a_line() const { return backlog_bytes_ == 0 && !unread_.empty(); }
  bool has_only_half_a_line() const { return has_half_a_line() && place_.offset == 0; }
  uint64_t backlog_bytes() const { return backlog_bytes_; }

  TailCursor cursor() const { return {place_, history_, since_}; }
  // Goes on from where an earlier run stopped. Call it before the first Read().
  void Resume(TailCursor cursor);

 private:
  enum Ending : uint8_t { kRenamed, kTruncated, kInterrupted, kSetAside };

  struct Opened {
    LogFile file;
    Bookmark place;
    ZeekSpan span = {};
  };

  void SkipQueuedFiles();
  void CheckPresence();
  bool ReadLive(LogFile& file);
  bool SwitchToCopy(const LogFile& file);
  bool ReadChange(LogFile& file, const Listed& own, bool was_renamed);
  bool ReadRotated(LogFile& file);
  void Fill(LogFile& file, size_t count);
  void Consume(const LogFile& file, bool is_at_end);
  void Leave(Ending ending);

  void OpenNext();
  void Enter(Opened opened, bool is_live);
  std::optional<Opened> FirstUnread(uint64_t except_inode = 0);
  std::optional<Opened> UnreadPart(const RotatedFile& rotated);
  std::vector<RotatedFile> ListRotated(uint64_t except_inode) const;
  Bookmark PlaceIn(LogFile& file, bool is_live);

  FollowedLog log_;
  LineSink& sink_;
  Metrics& metrics_;
  GapFinder gaps_;

  Bookmark place_;
  std::deque<Bookmark> history_;      // Of the files before, the oldest first.
  std::chrono::nanoseconds since_{};  // A file that was last changed before this holds nothing new.
  std::set<Listed> exhausted_;        // Nor do these.
  std::optional<Bookmark> missing_;  // In a file that had more, or may have, and has not turned up.

  std::optional<LogFile> file_;
  bool is_live_ = false;
  std::string unread_;  // From the place on.
  bool is_in_long_line_ = false;
  Listed seen_;                    // The live file, when it was last read.
  Clock::time_point next_search_;  // For rotated files, while the new one is empty or absent.
  std::optional<Clock::time_point> overdue_at_;  // When its absence becomes a health error.
  size_t files_left_ = 0;
  uint64_t backlog_bytes_ = 0;
};

}  // namespace neuropulse
