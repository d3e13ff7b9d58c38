#include "io/input_file.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "base/fail.h"

namespace neuropulse {
namespace {

namespace io = boost::iostreams;
using namespace std::string_view_literals;

constexpr std::streamsize kBufferBytes = 1 << 16;
constexpr size_t kMagicBytes = 10;

InputFile::Source SourceOf(std::FILE* opened, const std::string& name) {
  if (opened == nullptr) Fail("{}: cannot open: {}", name, std::strerror(errno));
  const std::shared_ptr<std::FILE> file(
      opened, [](std::FILE* done) { return done == stdin ? 0 : std::fclose(done); });
  struct stat status = {};
  const bool has_size = fstat(fileno(opened), &status) == 0 && S_ISREG(status.st_mode);
  const auto read = [file, name](std::span<char> out) {
    const size_t done = std::fread(out.data(), 1, out.size(), file.get());
    if (std::ferror(file.get()) != 0) Fail("{}: cannot read: {}", name, std::strerror(errno));
    return done;
  };
  return {read, has_size ? static_cast<uint64_t>(status.st_size) : 0};
}

}  // namespace

// The stored bytes. The first few can be looked at before they are read, also on a pipe.
class StoredBytes : public io::source {
 public:
  explicit StoredBytes(InputFile::Source source) : source_(std::move(source)) {
    magic_.resize(kMagicBytes);
    magic_.resize(ReadFile(magic_.data(), kMagicBytes));
  }

  std::string_view magic() const { return magic_; }

  std::optional<double> Fraction() const {
    if (source_.size == 0) return std::nullopt;
    return static_cast<double>(position_) / static_cast<double>(source_.size);
  }

  std::streamsize read(char* out, std::streamsize count) {
    size_t done = magic_.copy(out, count);
    magic_.erase(0, done);
    done += ReadFile(out + done, count - done);
    return done > 0 ? static_cast<std::streamsize>(done) : -1;
  }

 private:
  size_t ReadFile(char* out, size_t count) {
    const size_t done = source_.read({out, count});
    position_ += done;
    return done;
  }

  InputFile::Source source_;
  std::string magic_;
  size_t position_ = 0;
};

namespace {

// Boost 1.74's own zstd filter takes a file that was cut short for a whole one.
class ZstdFilter : public io::multichar_input_filter {
 public:
  template <typename Source>
  std::streamsize read(Source& source, char* out, std::streamsize count) {
    ZSTD_outBuffer output{out, static_cast<size_t>(count), 0};
    while (output.pos == 0) {
      if (used_ == stored_.size()) {
        stored_.resize(kBufferBytes);
        stored_.resize(
            std::max<std::streamsize>(io::read(source, stored_.data(), kBufferBytes), 0));
        used_ = 0;
        if (stored_.empty() && frame_done_) return -1;
      }
      ZSTD_inBuffer input{stored_.data(), stored_.size(), used_};
      const size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
      if (ZSTD_isError(result) != 0 || (stored_.empty() && output.pos == 0)) {
        throw std::ios_base::failure("zstd");
      }
      used_ = input.pos;
      frame_done_ = result == 0;
    }
    return static_cast<std::streamsize>(output.pos);
  }

 private:
  std::shared_ptr<ZSTD_DCtx> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string stored_;
  size_t used_ = 0;
  bool frame_done_ = false;
};

}  // namespace

struct InputFile::State {
  explicit State(Source source) : bytes_left(source.most_bytes), stored(std::move(source)) {
    const std::string_view magic = stored.magic();
    if (magic.starts_with("\x1F\x8B\x08")) {
      stream.push(io::gzip_decompressor(io::gzip::default_window_bits, kBufferBytes), kBufferBytes);
    } else if (magic.starts_with("\xFD\x37zXZ\0"sv)) {
      stream.push(io::lzma_decompressor(kBufferBytes), kBufferBytes);
    } else if (magic.starts_with("\x28\xB5\x2F\xFD") || magic.starts_with("\x50\x2A\x4D\x18")) {
      stream.push(ZstdFilter(), kBufferBytes);  // The second is the frame that pzstd puts first.
    } else if (magic.starts_with("BZh") && magic.ends_with("1AY&SY")) {
      stream.push(io::bzip2_decompressor(false, kBufferBytes), kBufferBytes);
    }
    stream.push(boost::ref(stored), kBufferBytes);
  }

  uint64_t bytes_left;
  StoredBytes stored;
  io::filtering_istreambuf stream;
};

InputFile::InputFile(std::string name, Source source)
    : name_(std::move(name)), state_(std::make_unique<State>(std::move(source))) {}

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      state_(std::make_unique<State>(
          SourceOf(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), name_))) {}

InputFile::InputFile(int descriptor, std::string name)
    : name_(std::move(name)),
      state_(std::make_unique<State>(SourceOf(
          lseek(descriptor, 0, SEEK_SET) == 0 ? fdopen(dup(descriptor), "rb") : nullptr, name_))) {}

InputFile::~InputFile() = default;

InputFile::InputFile(InputFile&& other) noexcept = default;

std::string_view InputFile::Peek(size_t count) {
  std::string start;
  Append(start, count);
  return peeked_ = std::move(start);
}

size_t InputFile::Read(std::span<char> out) {
  const size_t done = peeked_.copy(out.data(), out.size());
  peeked_.erase(0, done);
  try {
    const size_t count =
        state_->stream.sgetn(out.data() + done, static_cast<std::streamsize>(out.size() - done));
    if (count > state_->bytes_left)
      Fail("{}: it unpacks to far more than its size, as a zip bomb does", name_);
    state_->bytes_left -= count;
    return done + count;
  } catch (const std::ios_base::failure&) {
    Fail("{}: the compressed data is damaged or cut short", name_);
  }
}

bool InputFile::Append(std::string& bytes, size_t count) {
  const size_t before = bytes.size();
  bytes.resize(before + count);
  bytes.resize(before + Read(std::span(bytes).subspan(before)));
  return bytes.size() > before;
}

std::optional<double> InputFile::Fraction() const { return state_->stored.Fraction(); }

}  // namespace neuropulse
