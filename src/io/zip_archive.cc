#include "io/zip_archive.h"

#include <zip.h>

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <utility>

#include "base/fail.h"

namespace neuropulse {

bool IsZip(InputFile& file) {
  const std::string_view start = file.Peek(4);
  return start == "PK\3\4" || start == "PK\5\6";  // The second is an empty archive.
}

std::shared_ptr<zip> ZipArchive::Handle() {
  if (std::shared_ptr<zip> open = handle_.lock()) return open;
  int code = 0;
  zip* opened = zip_open(path_.c_str(), ZIP_RDONLY, &code);
  if (opened == nullptr) {
    if (code == ZIP_ER_NOZIP) Fail("{}: the zip archive is damaged or cut short", path_);
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    Fail("{}: cannot open the zip archive: {}", path_, cause);
  }
  std::shared_ptr<zip> open(opened, zip_discard);
  handle_ = open;
  return open;
}

ZipArchive::ZipArchive(std::string path) : path_(std::move(path)) {
  constexpr uint64_t kMostMembers = 100'000;
  constexpr uint64_t kMostMembersToListAgain = 64;
  constexpr double kMostGrowth = 500;  // Logs grow about 20 times, and a bomb 1,000 or more.
  constexpr double kHarmlessBytes = 256 << 20;
  const std::shared_ptr<zip> archive = Handle();
  const auto count = static_cast<uint64_t>(zip_get_num_entries(archive.get(), 0));
  if (count > kMostMembers) Fail("{}: a zip archive is limited to 100,000 files", path_);
  if (count > kMostMembersToListAgain) kept_ = archive;
  double bytes = 0;
  double packed_bytes = 1;
  for (uint64_t index = 0; index < count; ++index) {
    zip_stat_t status;
    if (zip_stat_index(archive.get(), index, 0, &status) != 0)
      Fail("{}: cannot list the zip archive: {}", path_, zip_strerror(archive.get()));
    std::string name = status.name;
    std::ranges::replace(name, '\\', '/');  // As Windows PowerShell writes them.
    if (name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
    if (status.encryption_method != ZIP_EM_NONE)
      Fail("{}: the zip archive is encrypted; unzip it with its password first", path_);
    members_.push_back({path_ + '/' + name, index, status.size, status.comp_size});
    bytes += static_cast<double>(status.size);
    packed_bytes += static_cast<double>(status.comp_size);
  }
  std::error_code ignored;
  const double most_bytes =
      std::max(kHarmlessBytes,
               kMostGrowth * static_cast<double>(std::filesystem::file_size(path_, ignored)));
  if (bytes > most_bytes) {
    Fail(
        "{}: it would unpack to over {} times its size, as a zip bomb does; if you trust it, "
        "unzip it first",
        path_, kMostGrowth);
  }
  most_growth_ = most_bytes / packed_bytes;
}

InputFile ZipArchive::Open(const Member& member) {
  const std::shared_ptr<zip> archive = Handle();
  zip_file_t* opened = zip_fopen_index(archive.get(), member.index, 0);
  if (opened == nullptr)
    Fail("{}: cannot open: {}; unzip it first", member.name, zip_strerror(archive.get()));
  const std::shared_ptr<zip_file_t> file(opened, [archive](zip_file_t* done) { zip_fclose(done); });
  // libzip checks the CRC when a read finds the end.
  auto read = [file, name = member.name, left = member.size](std::span<char> out) mutable {
    size_t done = 0;
    while (done < out.size()) {
      const zip_int64_t count = zip_fread(file.get(), &out[done], out.size() - done);
      if (count < 0) Fail("{}: the file is damaged: {}", name, zip_file_strerror(file.get()));
      if (count == 0) break;
      done += count;
    }
    if (done > left) Fail("{}: the file is longer than its zip archive says", name);
    left -= done;
    return done;
  };
  // A file may itself be compressed, and then has its share of the archive's limit.
  const auto share = static_cast<uint64_t>(most_growth_ * static_cast<double>(member.packed_size));
  return InputFile(member.name, {std::move(read), member.size, std::max(member.size, share)});
}

}  // namespace neuropulse
