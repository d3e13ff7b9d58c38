#include "io/line_reader.h"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"

namespace neuropulse {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 16;

// The first LF or CR from `start` on, or the end. A file may lack one of the two, so each search is
// kept short.
size_t LineEnd(std::string_view text, size_t start) {
  for (; start < text.size(); start += 512) {
    const std::string_view part = text.substr(start, 512);
    const size_t feed = part.find('\n');
    const size_t end = std::min(feed, part.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

// Binary formats that people have, and that a common tool turns into text.
void RefuseKnownBinary(std::string_view start, const std::string& name) {
  if (start.starts_with("PAR1\x15")) {
    Fail("{}: this is a Parquet file; convert it to CSV with: duckdb -csv -c \"FROM 'FILE'\"",
         name);
  }
  if (start.starts_with("\x0C\xA5")) {
    Fail("{}: this is a binary file of nfcapd; convert it with: TZ=UTC nfdump -r FILE -o json",
         name);
  }
}

}  // namespace

class LineReader::Decoder {
 public:
  // Takes the byte order mark off `bytes`.
  explicit Decoder(std::string& bytes) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char* encoding = ucnv_detectUnicodeSignature(
        bytes.data(), static_cast<int32_t>(bytes.size()), &mark, &status);
    bytes.erase(0, mark);
    from_.adoptInstead(ucnv_open(encoding != nullptr ? encoding : "UTF-8", &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    NP_ASSERT(U_SUCCESS(status));
  }

  // Empty `bytes` mark the end.
  void Append(std::string_view bytes, std::string& text) {
    const size_t before = text.size();
    text.resize(before + 4 * bytes.size() + 16);
    char* out = &text[before];
    const char* in = bytes.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, text.data() + text.size(), &in,
                   in + bytes.size(), pivot_.begin(), &pivot_read_, &pivot_write_, pivot_.end(),
                   /*reset=*/0, /*flush=*/static_cast<UBool>(bytes.empty()), &status);
    NP_ASSERT(U_SUCCESS(status));
    text.resize(out - text.data());
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_write_ = pivot_.data();
};

LineReader::LineReader(InputFile file, LongLines long_lines)
    : file_(std::move(file)), long_lines_(long_lines) {
  file_.Append(bytes_, kChunkBytes);
  RefuseKnownBinary(bytes_, name());
  decoder_ = std::make_unique<Decoder>(bytes_);
}

LineReader::~LineReader() = default;

bool LineReader::Refill() {
  if (ended_) return false;
  if (bytes_.empty()) ended_ = !file_.Append(bytes_, kChunkBytes);
  text_.erase(0, start_);
  start_ = 0;
  decoder_->Append(bytes_, text_);
  bytes_.clear();
  return true;
}

bool LineReader::Next(std::string_view& line) {
  if (!put_back_.empty()) {
    line = std::exchange(put_back_, {});
    return true;
  }
  while (start_ == text_.size()) {
    if (!Refill()) return false;
  }
  if (std::exchange(after_return_, false) && text_[start_] == '\n') {
    ++start_;
    return Next(line);
  }
  if (!std::exchange(is_cut_, false)) ++number_;
  size_t length = 0;
  do {
    length = LineEnd(std::string_view(text_).substr(start_), length);
    if (length <= kMaxLineBytes) continue;
    if (long_lines_ == kRefuseLongLines) Fail("{}:{}: a line is limited to 1 MiB", name(), number_);
    is_cut_ = true;
    length = kMaxLineBytes;
  } while (start_ + length == text_.size() && Refill());
  line = std::string_view(text_).substr(start_, length);
  start_ += length;
  if (!is_cut_ && start_ < text_.size()) after_return_ = text_[start_++] == '\r';
  return true;
}

}  // namespace neuropulse
