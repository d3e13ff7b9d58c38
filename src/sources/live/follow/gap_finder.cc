#include "sources/live/follow/gap_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "io/text.h"

namespace neuropulse {
namespace {

using std::chrono::seconds;
using std::chrono::sys_seconds;

constexpr seconds kGapBetweenFiles(60);
constexpr seconds kGapBetweenRows(900);  // A row has the start of its flow, and so is less exact.

std::optional<sys_seconds> TimeAfter(std::string_view key, std::string_view line) {
  return line.starts_with(key) ? ParseZeekTime(Trim(line.substr(key.size()))) : std::nullopt;
}

std::optional<sys_seconds> TimeOfRow(std::string_view line) {
  constexpr std::string_view kJsonKey = R"({"ts":)";
  constexpr int kDigits = 10;
  if (line.starts_with(kJsonKey)) line = Trim(line.substr(kJsonKey.size()));
  int64_t time = 0;
  const char* end = std::from_chars(line.begin(), line.end(), time).ptr;
  return end - line.begin() == kDigits ? std::optional(sys_seconds(seconds(time))) : std::nullopt;
}

}  // namespace

void GapFinder::Resume(std::string_view tail, std::chrono::nanoseconds modified) {
  closed_ = TimeAfter("#close", tail.substr(std::min(tail.rfind("#close"), tail.size())));
  if (!tail.empty()) latest_row_ = sys_seconds(std::chrono::floor<seconds>(modified));
}

void GapFinder::Enter(const std::string& file, const ZeekSpan& span, bool is_at_start) {
  file_ = file;
  is_unchecked_ = is_at_start;
  has_row_ = has_row_ && !is_at_start;
  Check(std::exchange(closed_by_name_, span.closed), span.opened, kGapBetweenFiles);
}

void GapFinder::Take(std::string_view line) {
  if (const Time row = TimeOfRow(line)) {
    Check(latest_row_, row, kGapBetweenRows);
    is_unchecked_ = false;
    latest_row_ = std::exchange(has_row_, true) ? std::max(latest_row_, row) : row;
    idle_ = {};
  } else if (const Time opened = TimeAfter("#open", line)) {
    // A missed file is about as long as the one before it, which may be under a minute.
    const seconds length = opened_ && closed_ ? *closed_ - *opened_ : seconds::max();
    Check(std::exchange(closed_, std::nullopt), opened,
          std::clamp(length / 2, seconds(2), kGapBetweenFiles));
    opened_ = opened;
  } else if (const Time closed = TimeAfter("#close", line)) {
    closed_ = closed;
    idle_ = {};
  }
}

void GapFinder::NoteIdle() {
  // After a longer time we were held up, and a whole file may have come and gone.
  constexpr seconds kLongestPause(1);
  const Clock::time_point now = Clock::now();
  if (now - idle_at_ <= kLongestPause) idle_ += now - idle_at_;
  idle_at_ = now;
}

void GapFinder::Check(Time end, Time start, seconds shortest_gap) {
  if (!end || !start || !std::exchange(is_unchecked_, false)) return;
  const seconds gap = *start - *end;
  if (gap - std::chrono::ceil<seconds>(idle_) < shortest_gap) return;
  metrics_.Drop(Loss::kFileGone, 1,
                fmt::format("{} begins {} s after the file before it ended; either nothing was "
                            "logged in that time, or --rotated must name the files between them",
                            file_, Count(gap.count())));
}

}  // namespace neuropulse
