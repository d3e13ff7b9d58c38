#include "sources/live/follow/log_tail.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "io/line_reader.h"

namespace neuropulse {
namespace {

constexpr size_t kPartBytes = 1 << 19;
constexpr size_t kMostBookmarks = 256;
constexpr auto kBetweenSearches = std::chrono::seconds(2);

// The next file to read is a compressed one that is still being written.
struct NotYetWhole : std::exception {};

bool MayStillGrow(const Listed& listed) {
  return std::chrono::abs(TimeOfDay() - listed.modified) < std::chrono::seconds(10);
}

std::optional<LogFile> OpenIfPresent(const std::string& path) {
  try {
    if (Listed::At(path)) return LogFile(path);
  } catch (const Error&) {
    if (Listed::At(path)) return LogFile(path);  // It may have been rotated in between.
  }
  return std::nullopt;
}

}  // namespace

LogTail::LogTail(FollowedLog log, LineSink& sink, Metrics& metrics)
    : log_(std::move(log)), sink_(sink), metrics_(metrics), gaps_(metrics) {
  // Files take their times from a coarser clock.
  since_ = Listed::At(log_.path).value_or(Listed{TimeOfDay() - std::chrono::seconds(1)}).modified;
  if (!Listed::At(log_.path)) overdue_at_ = Clock::now();
  SkipQueuedFiles();
}

// These are from before the first start, but their archives will have a later time.
void LogTail::SkipQueuedFiles() {
  for (const RotatedFile& queued : ListQueuedFiles(log_.path)) {
    if (queued.listed.modified >= since_) continue;
    try {
      history_.push_back(LogFile(queued.path).End());
    } catch (const Error&) {
      continue;  // It has just been archived, or could not be read later either.
    }
    if (history_.size() > kMostBookmarks) history_.pop_front();
  }
}

void LogTail::Resume(TailCursor cursor) {
  place_ = std::move(cursor.place);
  history_ = std::move(cursor.history);
  since_ = cursor.since;
  Leave(kInterrupted);
  if (history_.empty()) return;
  gaps_.Resume(history_.back().tail, since_);
  overdue_at_.reset();
}

bool LogTail::Read() {
  try {
    if (!file_) OpenNext();
    const bool has_more = file_ && (is_live_ ? ReadLive(*file_) : ReadRotated(*file_));
    if (!has_more) gaps_.NoteIdle();
    CheckPresence();
    return has_more;
  } catch (const NotYetWhole&) {
    return false;
  } catch (const Error& error) {
    metrics_.SetHealthError(log_.path, fmt::format("{}; it is tried again", error.what()));
    return false;
  }
}

// A rotation leaves the path empty for a moment, and Zeek's until it has the next row to write.
void LogTail::CheckPresence() {
  constexpr auto kAfterDeletion = std::chrono::seconds(5);
  constexpr auto kAfterRotation = std::chrono::seconds(30);
  if (log_.is_optional() || Listed::At(log_.path)) {
    overdue_at_.reset();
    return metrics_.ClearHealthError(log_.path);
  }
  if (!overdue_at_) {
    const bool was_rotated = !file_ || place_.tail.find("#close") != std::string::npos ||
                             !ListRotatedFiles(log_, since_).empty();
    overdue_at_ = Clock::now() + (was_rotated ? kAfterRotation : kAfterDeletion);
  }
  if (Clock::now() < *overdue_at_) return;
  try {
    Fail("{}: it is not a regular file", LogFile(log_.path).path());  // Or whatever keeps it shut.
  } catch (const Error& error) {
    metrics_.SetHealthError(log_.path, fmt::format("{}; it is tried again", error.what()));
  }
}

void LogTail::Fill(LogFile& file, size_t count) {
  std::string part(count, '\0');
  unread_.append(part, 0, file.ReadAt(place_.offset + unread_.size(), part));
}

bool LogTail::ReadLive(LogFile& file) {
  const std::optional<Listed> at_path = Listed::At(log_.path);
  const Listed own = file.Stat();
  const bool was_renamed = !at_path || at_path->inode != own.inode;
  if (own != seen_ || backlog_bytes_ > 0) return ReadChange(file, own, was_renamed);
  if (!was_renamed) return false;
  // The writer may go on in the old file until it has begun a new one.
  if (!at_path || at_path->size == 0) {
    if (Clock::now() < next_search_) return false;
    next_search_ = Clock::now() + kBetweenSearches;
    if (!FirstUnread(own.inode)) return false;
  } else if (SwitchToCopy(file)) {
    return true;
  }
  Consume(file, /*is_at_end=*/true);
  Leave(kRenamed);
  return true;
}

// rsync brings a log up to date by putting a longer copy in its place.
bool LogTail::SwitchToCopy(const LogFile& file) {
  std::optional<LogFile> copy = OpenIfPresent(log_.path);
  Bookmark end = place_;
  end.Advance(unread_);
  if (!copy || !copy->Fits(end)) return false;
  // A short file, such as a header alone, may also be the beginning of its successor.
  if (end.is_weak() && (!file.IsDeleted() || FirstUnread(file.Stat().inode))) return false;
  file_.emplace(std::move(*copy));
  seen_ = {};
  return true;
}

bool LogTail::ReadChange(LogFile& file, const Listed& own, bool was_renamed) {
  const bool had_more = backlog_bytes_ > 0 || !unread_.empty();
  unread_.clear();
  Fill(file, std::min<uint64_t>(own.size - std::min(own.size, place_.offset), kMaxLineBytes + 1));
  // The checks come after the reading, so that no truncation can slip in between.
  if (!file.Fits(place_)) {
    if (had_more) missing_ = place_;
    Leave(kTruncated);
    return true;
  }
  // One that leaves the file looking the same shows only in its copy.
  const std::optional<Opened> copy = place_.is_weak() ? FirstUnread(own.inode) : std::nullopt;
  if (copy && (!was_renamed || copy->file.Stat().modified <= own.modified)) {
    Leave(kSetAside);
    return true;
  }
  seen_ = own;
  backlog_bytes_ = own.size - std::min(own.size, place_.offset + unread_.size());
  if (!unread_.empty()) since_ = own.modified;
  Consume(file, /*is_at_end=*/false);
  return backlog_bytes_ > 0 || was_renamed;
}

bool LogTail::ReadRotated(LogFile& file) {
  const Listed own = file.Stat();
  const size_t before = unread_.size();
  try {
    Fill(file, kPartBytes);
  } catch (const Error& error) {
    if (file.is_compressed() && MayStillGrow(file.Stat())) throw NotYetWhole();
    metrics_.Drop(Loss::kFileGone, 1, error.what());
  }
  const bool is_at_end = unread_.size() == before;
  backlog_bytes_ =
      Listed::At(log_.path).value_or(Listed()).size + own.size - std::min(own.size, place_.offset);
  Consume(file, is_at_end);
  if (!is_at_end) return true;
  exhausted_.insert(own);
  // An archive has the time of its compression, which may be later than those of newer files.
  std::chrono::nanoseconds oldest =
      std::min(own.modified, Listed::At(log_.path).value_or(own).modified);
  for (const RotatedFile& unread : ListRotated(0))
    oldest = std::min(oldest, unread.listed.modified);
  since_ = std::max(since_, oldest);
  Leave(kSetAside);
  return true;
}

void LogTail::Consume(const LogFile& file, bool is_at_end) {
  std::string_view rest = unread_;
  char before = place_.tail.empty() ? '\n' : place_.tail.back();
  while (true) {
    // A writer that does not append leaves a hole where its file was truncated.
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
    const size_t length =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    const bool is_whole = length < rest.size() || (is_at_end && length > 0);
    if (!is_whole && !is_in_long_line_ && length <= kMaxLineBytes) break;
    if (length > kMaxLineBytes && !std::exchange(is_in_long_line_, true))
      metrics_.Drop(
          Loss::kBadLine, 1,
          fmt::format("{}:{}: a line is limited to 1 MiB", file.path(), place_.lines + 1));
    std::string_view line = rest.substr(0, length);
    const char end = length < rest.size() ? rest[length] : '\0';
    rest.remove_prefix(std::min(length + 1, rest.size()));
    if (!is_whole) break;
    if (std::exchange(before, end) == '\r' && end == '\n' && line.empty()) continue;
    ++place_.lines;
    ++metrics_.status().inputs;
    if (line.starts_with("\uFEFF")) line.remove_prefix(3);
    if (std::exchange(is_in_long_line_, false)) continue;
    gaps_.Take(line);
    sink_.Take(line, file.path(), place_.lines);
  }
  const size_t used = unread_.size() - rest.size();
  place_.Advance(std::string_view(unread_).substr(0, used));
  unread_.erase(0, used);
}

void LogTail::Leave(Ending ending) {
  if (place_.offset > 0) {
    std::erase_if(history_, [&](const Bookmark& other) { return other.IsAt(place_); });
    history_.push_back(place_);
    if (history_.size() > kMostBookmarks) history_.pop_front();
    if (ending == kInterrupted) missing_ = place_;
  }
  for (Bookmark& bookmark : history_)
    bookmark.may_be_live &= ending != kRenamed && ending != kTruncated;
  std::erase_if(exhausted_, [&](const Listed& listed) { return listed.modified < since_; });
  files_left_ += ending == kInterrupted ? 0 : 1;
  file_.reset();
  next_search_ = {};
  place_ = {};
}

void LogTail::OpenNext() {
  std::optional<LogFile> live = OpenIfPresent(log_.path);
  if (!live && Clock::now() < next_search_) return;
  next_search_ = Clock::now() + kBetweenSearches;
  const bool has_not_moved = live && !history_.empty() && history_.back().may_be_live &&
                             !history_.back().is_weak() && live->Fits(history_.back());
  if (std::optional<Opened> unread = has_not_moved ? std::nullopt : FirstUnread())
    return Enter(std::move(*unread), /*is_live=*/false);
  if (!live) return;
  const Bookmark place = PlaceIn(*live, /*is_live=*/true);
  Enter({std::move(*live), place}, /*is_live=*/true);
  if (const std::optional<Bookmark> missing = std::exchange(missing_, std::nullopt)) {
    gaps_.SkipCheck();
    metrics_.Drop(
        Loss::kFileGone, 1,
        fmt::format("an earlier {}, which was read up to line {}", log_.path, missing->lines));
  }
}

void LogTail::Enter(Opened opened, bool is_live) {
  file_.emplace(std::move(opened.file));
  place_ = std::move(opened.place);
  if (!is_live) metrics_.log().Write("reading the rotated file " + file_->path());
  is_live_ = is_live;
  unread_.clear();
  is_in_long_line_ = false;
  seen_ = {};
  next_search_ = {};
  backlog_bytes_ = 0;
  // An optional log may have no row for hours, so a gap in it says nothing.
  if (!log_.is_optional()) gaps_.Enter(file_->path(), opened.span, place_.offset == 0);
  if (place_.offset == 0) sink_.StartFile();
}

// Files may move at any moment. So an answer counts only if they stood still while it was found.
std::optional<LogTail::Opened> LogTail::FirstUnread(uint64_t except_inode) {
  constexpr int kMostTries = 100;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const std::vector<RotatedFile> files = ListRotated(except_inode);
    if (files != ListRotated(except_inode)) continue;
    if (files.empty()) return std::nullopt;
    for (const RotatedFile& rotated : files) {
      if (std::optional<Opened> unread = UnreadPart(rotated)) return unread;
      if (!exhausted_.contains(rotated.listed)) break;
    }
  }
  Fail("{}: its rotated files keep moving", log_.path);
}

// If there is none, the file is entered as exhausted, unless it has moved.
std::optional<LogTail::Opened> LogTail::UnreadPart(const RotatedFile& rotated) {
  const auto& [listed, path, span] = rotated;
  const bool may_be_partial = IsCompressedName(path) && MayStillGrow(listed);
  if (may_be_partial && listed.size == 0) throw NotYetWhole();
  try {
    LogFile file(path);
    if (file.Stat() != listed) return std::nullopt;
    const Bookmark place = PlaceIn(file, /*is_live=*/false);
    char next = 0;
    if (file.ReadAt(place.offset, {&next, 1}) > 0) return Opened{std::move(file), place, span};
  } catch (const Error& error) {
    if (Listed::At(path) != listed) return std::nullopt;
    if (may_be_partial) throw NotYetWhole();
    metrics_.Drop(Loss::kFileGone, 1, error.what());
  }
  exhausted_.insert(listed);
  return std::nullopt;
}

std::vector<RotatedFile> LogTail::ListRotated(uint64_t except_inode) const {
  const uint64_t live_inode = Listed::At(log_.path).value_or(Listed()).inode;
  std::vector<RotatedFile> files = ListRotatedFiles(log_, since_);
  std::erase_if(files, [&](const RotatedFile& file) {
    return exhausted_.contains(file.listed) || file.listed.inode == live_inode ||
           file.listed.inode == except_inode;
  });
  return files;
}

// The furthest place that fits.
Bookmark LogTail::PlaceIn(LogFile& file, bool is_live) {
  std::vector<Bookmark> places(history_.begin(), history_.end());
  if (file_) places.push_back(place_);
  std::ranges::stable_sort(places, std::greater(), &Bookmark::offset);
  const auto place = std::ranges::find_if(places, [&](const Bookmark& other) {
    return (other.may_be_live || !is_live) && file.Fits(other);
  });
  if (place == places.end()) return {};
  if (missing_ && missing_->IsAt(*place)) missing_.reset();
  return *place;
}

}  // namespace neuropulse
