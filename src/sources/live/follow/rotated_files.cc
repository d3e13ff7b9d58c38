#include "sources/live/follow/rotated_files.h"

#include <glob.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "sources/zeek_logs.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;

// rsync writes to .conn.log.Xy12Ab, or with --temp-dir to conn.log.Xy12Ab. zeek-archiver writes to
// a name that starts with .tmp.
bool IsTemporaryName(const std::string& name, const std::string& log) {
  constexpr size_t kRandomLetters = 6;
  if (name.starts_with('.') && !log.starts_with('.')) return true;
  if (!name.starts_with(log + '.') || name.size() != log.size() + 1 + kRandomLetters) return false;
  const std::string_view random = std::string_view(name).substr(log.size() + 1);
  return random != "backup" &&
         std::ranges::all_of(random, [](unsigned char c) { return std::isalnum(c) != 0; }) &&
         std::ranges::any_of(random, [](unsigned char c) { return std::isalpha(c) != 0; });
}

// While the plain file is there, the compressed one may be half written, and has nothing else.
bool IsCompressedFrom(const RotatedFile& packed, const RotatedFile& plain) {
  const bool has_its_name = WithoutCompression(packed.path) == plain.path ||
                            (packed.span.opened && packed.span.opened == plain.span.opened);
  return has_its_name && IsCompressedName(packed.path) &&
         packed.listed.modified >= plain.listed.modified;
}

void AddFile(const fs::path& path, const ZeekSpan& span, std::vector<RotatedFile>& files) {
  if (const std::optional<Listed> listed = Listed::At(path)) files.push_back({*listed, path, span});
}

void AddZeekFiles(const ZeekArchive& zeek, const std::vector<fs::path>& folders,
                  std::vector<RotatedFile>& files) {
  for (const fs::path& folder : folders) {
    for (const fs::path& path : ListFolder(folder)) {
      if (const ZeekSpan span = zeek.SpanOf(path); span.opened) AddFile(path, span, files);
    }
  }
}

// An archive's own time is when it was compressed, and that happens in any order. So the times in
// the names count, if all have one.
void SortByAge(std::vector<RotatedFile>& files) {
  const bool by_name =
      std::ranges::all_of(files, [](const auto& file) { return file.span.opened.has_value(); });
  std::ranges::sort(files, {}, [&](const RotatedFile& file) {
    return std::tuple(by_name ? file.span.opened : std::nullopt, file.listed,
                      std::string_view(file.path));
  });
}

}  // namespace

std::vector<RotatedFile> ListRotatedFiles(const FollowedLog& log, std::chrono::nanoseconds since) {
  std::error_code error;
  const fs::path own = fs::absolute(log.path, error);
  const ZeekArchive zeek(own);
  std::vector<RotatedFile> files;
  const auto add = [&](const fs::path& path) {
    if (!IsTemporaryName(path.filename(), own.filename())) AddFile(path, zeek.SpanOf(path), files);
  };
  // The places come in the order in which a file moves through them, so that none slips by.
  for (const fs::path& path : ListFolder(own.parent_path())) {
    if (IsRotatedName(path.filename().native(), own.filename().native())) add(path);
  }
  AddZeekFiles(zeek, zeek.Queues(), files);
  AddZeekFiles(zeek, zeek.Days(since), files);
  glob_t matches{};
  if (!log.pattern.empty() && glob(log.pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
    for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
      if (log.kind.empty() || ZeekLogKind(fs::path(path).filename().native()) == log.kind)
        add(path);
    }
  }
  globfree(&matches);

  std::vector<RotatedFile> plain = files;
  std::erase_if(plain, [](const RotatedFile& file) { return IsCompressedName(file.path); });
  std::erase_if(files, [&](const RotatedFile& file) {
    return file.listed.modified < since ||
           std::ranges::any_of(plain, [&](auto& other) { return IsCompressedFrom(file, other); });
  });
  SortByAge(files);
  return files;
}

std::vector<RotatedFile> ListQueuedFiles(const std::string& log) {
  const ZeekArchive zeek(log);
  std::vector<RotatedFile> files;
  AddZeekFiles(zeek, zeek.Queues(), files);
  std::erase_if(files, [](const RotatedFile& file) { return IsCompressedName(file.path); });
  SortByAge(files);
  return files;
}

}  // namespace neuropulse
