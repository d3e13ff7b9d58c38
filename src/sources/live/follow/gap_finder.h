#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "sources/live/follow/zeek_archive.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Warns if a file of a log begins long after the one before it ended, since files between them may
// have been missed. It goes by the times in their names, or else by Zeek's #close and #open lines,
// or else by the Unix times with which the rows begin.
class GapFinder {
 public:
  explicit GapFinder(Metrics& metrics) : metrics_(metrics) {}

  // An earlier run read up to `tail`, in a file that was last changed at `modified`.
  void Resume(std::string_view tail, std::chrono::nanoseconds modified);
  // `span` is from the file's name.
  void Enter(const std::string& file, const ZeekSpan& span, bool is_at_start);
  void Take(std::string_view line);
  // The log was checked and had nothing new. Zeek begins a file only when it has a row for it, so a
  // gap that passed in this way hides nothing.
  void NoteIdle();
  // The gap before this file has been reported in another way.
  void SkipCheck() { is_unchecked_ = false; }

 private:
  using Time = std::optional<std::chrono::sys_seconds>;

  void Check(Time end, Time start, std::chrono::seconds shortest_gap);

  Metrics& metrics_;
  std::string file_;
  bool is_unchecked_ = false;  // The file has not been compared with the one before.
  Time closed_by_name_;
  Time opened_;
  Time closed_;
  Time latest_row_;
  bool has_row_ = false;  // `latest_row_` is from this file.
  Clock::duration idle_{};
  Clock::time_point idle_at_;
};

}  // namespace neuropulse
