// One file of a log that is rotated, and the way to know it again under another name.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.h"
#include "io/posix.h"

namespace neuropulse {

// What stat() says of a path.
struct Listed {
  std::chrono::nanoseconds modified{};
  uint64_t inode = 0;
  uint64_t size = 0;

  static Listed Of(const struct stat& status);
  static std::optional<Listed> At(const std::string& path);  // Of a regular file.
  auto operator<=>(const Listed&) const = default;
};

// How far a file has been read. It names the file by its content, which survives a copy and gzip.
struct Bookmark {
  static constexpr size_t kHeadBytes = 2048;
  static constexpr size_t kTailBytes = 256;

  uint64_t offset = 0;
  uint64_t lines = 0;
  uint64_t head = 0;        // A hash of the file's first bytes.
  std::string tail;         // The last bytes before the offset.
  bool may_be_live = true;  // It is not known to have been rotated.

  // Two files may begin alike, as with a header.
  bool is_weak() const { return offset < kHeadBytes; }

  void Advance(std::string_view bytes);
  bool IsAt(const Bookmark& other) const {
    return offset == other.offset && head == other.head && tail == other.tail;
  }
};

// Failures throw Error.
class LogFile {
 public:
  explicit LogFile(std::string path);

  const std::string& path() const { return path_; }
  bool is_compressed() const { return is_compressed_; }  // By its name.
  Listed Stat() const;
  bool IsDeleted() const;

  // Fills `out`, or as much as there is. A compressed file is quick only if it is read in order.
  size_t ReadAt(uint64_t offset, std::span<char> out);

  bool Fits(const Bookmark& bookmark);
  // The end of a plain file that is no longer written, without a count of its lines.
  Bookmark End();

 private:
  size_t Unpack(uint64_t offset, std::span<char> out);

  std::string path_;
  Descriptor file_;
  bool is_compressed_;
  std::optional<InputFile> unpacked_;
  uint64_t unpacked_offset_ = 0;
  std::string head_;
};

// It is empty if the folder cannot be read.
std::vector<std::filesystem::path> ListFolder(const std::filesystem::path& folder);

std::string_view WithoutCompression(std::string_view name);
inline bool IsCompressedName(std::string_view name) { return WithoutCompression(name) != name; }

// Whether a file called `name` may be an older `log`: conn.log.1 or conn.2026-01-05.log.gz for
// conn.log.
bool IsRotatedName(std::string_view name, std::string_view log);

}  // namespace neuropulse
