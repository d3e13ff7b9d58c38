#include "sources/live/follow/log_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <utility>

#include "base/fail.h"
#include "base/random.h"
#include "io/privileges.h"

namespace neuropulse {
namespace {

// What is left without numbers and dates.
std::string LettersIn(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters,
                [](unsigned char c) { return std::isalpha(c) == 0 || c == 'T' || c == 'Z'; });
  return letters;
}

uint64_t HashOn(uint64_t hash, std::string_view bytes) {
  for (const unsigned char byte : bytes) hash = Random(hash ^ byte).Next();
  return hash;
}

}  // namespace

Listed Listed::Of(const struct stat& status) {
  return {std::chrono::seconds(status.st_mtim.tv_sec) +
              std::chrono::nanoseconds(status.st_mtim.tv_nsec),
          status.st_ino, static_cast<uint64_t>(status.st_size)};
}

std::optional<Listed> Listed::At(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(Of(status))
                                                                     : std::nullopt;
}

void Bookmark::Advance(std::string_view bytes) {
  if (is_weak()) head = HashOn(head, bytes.substr(0, kHeadBytes - offset));
  tail += bytes.substr(bytes.size() - std::min(bytes.size(), kTailBytes));
  tail.erase(0, tail.size() - std::min(tail.size(), kTailBytes));
  offset += bytes.size();
}

LogFile::LogFile(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)),
      is_compressed_(IsCompressedName(path_)) {
  if (!file_ && errno == EACCES)
    Fail("{}: the user {} may not read it; add that user to the group of the file and its folders",
         path_, UserName());
  if (!file_) FailWithErrno(path_ + ": cannot open");
}

Listed LogFile::Stat() const {
  struct stat status = {};
  if (fstat(file_.get(), &status) != 0) FailWithErrno(path_ + ": cannot read");
  return Listed::Of(status);
}

bool LogFile::IsDeleted() const {
  struct stat status = {};
  return fstat(file_.get(), &status) == 0 && status.st_nlink == 0;
}

size_t LogFile::ReadAt(uint64_t offset, std::span<char> out) {
  if (is_compressed_) {
    try {
      return Unpack(offset, out);
    } catch (const Error&) {
      unpacked_.reset();  // The file may have grown by the next try.
      throw;
    }
  }
  const ssize_t count = pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset));
  if (count < 0) FailWithErrno(path_ + ": cannot read");
  return count;
}

size_t LogFile::Unpack(uint64_t offset, std::span<char> out) {
  if (!unpacked_ || offset < unpacked_offset_) {
    unpacked_.emplace(file_.get(), path_);  // By now, the path may be another file's.
    unpacked_offset_ = 0;
  }
  std::vector<char> skipped(std::min<uint64_t>(offset - unpacked_offset_, 1 << 16));
  while (unpacked_offset_ < offset) {
    const size_t count = unpacked_->Read(
        std::span(skipped).first(std::min<uint64_t>(skipped.size(), offset - unpacked_offset_)));
    if (count == 0) return 0;
    unpacked_offset_ += count;
  }
  const size_t count = unpacked_->Read(out);
  unpacked_offset_ += count;
  return count;
}

bool LogFile::Fits(const Bookmark& bookmark) {
  if (!is_compressed_ || head_.empty()) {
    std::string head(Bookmark::kHeadBytes, '\0');
    head.resize(ReadAt(0, head));
    head_ = std::move(head);
  }
  if (HashOn(0, std::string_view(head_).substr(0, bookmark.offset)) != bookmark.head) return false;
  std::string tail(bookmark.tail.size(), '\0');
  return ReadAt(bookmark.offset - tail.size(), tail) == tail.size() && tail == bookmark.tail;
}

Bookmark LogFile::End() {
  const uint64_t size = Stat().size;
  std::string head(std::min<uint64_t>(size, Bookmark::kHeadBytes), '\0');
  std::string tail(std::min<uint64_t>(size, Bookmark::kTailBytes), '\0');
  ReadAt(0, head);
  ReadAt(size - tail.size(), tail);
  return {.offset = size, .head = HashOn(0, head), .tail = std::move(tail), .may_be_live = false};
}

std::vector<std::filesystem::path> ListFolder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error))
    paths.push_back(entry->path());
  return paths;
}

std::string_view WithoutCompression(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".zst", ".xz", ".bz2"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

bool IsRotatedName(std::string_view name, std::string_view log) {
  const std::string_view stem = log.substr(0, log.rfind('.'));
  if (name == log || !name.starts_with(stem)) return false;
  const std::string_view rest = WithoutCompression(name.substr(stem.size()));
  const std::string letters = LettersIn(log.substr(stem.size()));
  // conn-2.log may well be another sensor's.
  const bool has_date =
      std::ranges::count_if(rest, [](unsigned char c) { return std::isdigit(c) != 0; }) >= 6;
  return (rest.starts_with('.') ||
          (has_date && (rest.starts_with('-') || rest.starts_with('_')))) &&
         (LettersIn(rest) == letters || LettersIn(rest) == letters + "old");
}

}  // namespace neuropulse
