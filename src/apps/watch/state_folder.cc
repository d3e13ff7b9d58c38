#include "apps/watch/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <zstd.h>

#include <array>
#include <boost/iostreams/stream.hpp>
#include <memory>
#include <vector>

#include "base/fail.h"
#include "io/input_file.h"
#include "io/output_file.h"

namespace neuropulse {
namespace {

namespace streams = boost::iostreams;

using StateMagic = std::array<char, 8>;
constexpr StateMagic kStateMagic = {'N', 'P', 'S', 'T', 'A', 'T', 'E', '\n'};
constexpr uint32_t kStateVersion = 1;
constexpr std::streamsize kStreamBytes = 1 << 17;

// Boost's own filter writes no checksum.
class Compressor : public streams::sink {
 public:
  explicit Compressor(OutputFile& file) : file_(file) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  std::streamsize write(const char* bytes, std::streamsize count) {
    ZSTD_inBuffer input{bytes, static_cast<size_t>(count), 0};
    while (input.pos < input.size) Step(input, ZSTD_e_continue);
    return count;
  }

  // Returns the bytes written in all.
  size_t Finish() {
    ZSTD_inBuffer none{};
    while (Step(none, ZSTD_e_end) > 0) {
    }
    return written_;
  }

 private:
  size_t Step(ZSTD_inBuffer& input, ZSTD_EndDirective directive) {
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    const size_t left = ZSTD_compressStream2(context_.get(), &output, &input, directive);
    if (ZSTD_isError(left) != 0) throw std::bad_alloc();
    file_.Write({buffer_.data(), output.pos});
    written_ += output.pos;
    return left;
  }

  OutputFile& file_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::vector<char> buffer_ = std::vector<char>(kStreamBytes);
  size_t written_ = 0;
};

struct Unpacked : streams::source {
  std::streamsize read(char* out, std::streamsize count) const {
    const size_t done = file->Read({out, static_cast<size_t>(count)});
    return done > 0 ? static_cast<std::streamsize>(done) : -1;
  }

  InputFile* file;
};

// Reading to the end checks the sum, so that no damaged size is believed.
bool IsWhole(const std::string& path) {
  InputFile file(path);
  try {
    if (file.Peek(kStateMagic.size()) != std::string_view(kStateMagic.data(), kStateMagic.size()))
      return false;
    std::vector<char> part(kStreamBytes);
    while (file.Read(part) > 0) {
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

StateFolder::StateFolder(const std::filesystem::path& folder) : file_(folder / "state") {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error)
    Fail("{}: cannot create the folder: {}; name another with --state", folder.string(),
         error.message());
  lock_ = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_) FailWithErrno(folder.string() + ": cannot open");
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0)
    Fail(
        "{}: another watch follows the same file with this state; name another folder with --state",
        folder.string());
  // A kill leaves the file that was being written.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(".neuropulse-")) fs::remove(entry, error);
  }
}

bool StateFolder::Load(const std::function<void(Loader&)>& load,
                       const std::function<void(const std::string&)>& warn) const {
  if (!std::filesystem::exists(file_)) return false;
  if (!IsWhole(file_)) {
    std::filesystem::rename(file_, file_ + ".damaged");
    warn(file_ + " is damaged, so it is set aside, and the log is read from its start");
    return false;
  }
  InputFile file(file_);
  streams::stream<Unpacked> stream(Unpacked{{}, &file}, kStreamBytes);
  Loader loader(stream);
  StateMagic magic{};
  uint32_t version = 0;
  loader(magic, version);
  if (version != kStateVersion)
    Fail("{}: its format is {}, and this release reads {}; upgrade, or delete it to start anew",
         file_, version, kStateVersion);
  load(loader);
  return true;
}

size_t StateFolder::Save(const std::function<void(Saver&)>& save) const {
  OutputFile file(file_);
  Compressor compressor(file);
  streams::stream<boost::reference_wrapper<Compressor>> stream(boost::ref(compressor),
                                                               kStreamBytes);
  stream.exceptions(std::ios::badbit);
  Saver saver(stream);
  saver(kStateMagic, kStateVersion);
  save(saver);
  stream.flush();
  const size_t bytes = compressor.Finish();
  file.Commit();
  return bytes;
}

}  // namespace neuropulse
