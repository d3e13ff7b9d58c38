#include "sources/capture.h"

#include <fmt/ranges.h>
#include <pcap/pcap.h>
#include <stdio_ext.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <vector>

#include "base/fail.h"
#include "base/stable_hash.h"
#include "decode/decoder.h"

namespace neuropulse {
namespace {

Microseconds TimeOf(const pcap_pkthdr& header) {
  constexpr time_t kLatest = time_t{1} << 37;  // Past the year 6000, and far from any overflow.
  return std::chrono::seconds(std::clamp<time_t>(header.ts.tv_sec, 0, kLatest)) +
         Microseconds(header.ts.tv_usec);
}

void WarnOfSkipped(const Decoder& decoder, const std::string& name, const Warn& warn) {
  const Decoder::Counts& counts = decoder.counts();
  std::vector<std::string> causes;
  for (const auto& [count, cause] : {std::pair{counts.truncated, "a header is cut short"},
                                     {counts.malformed, "a header is malformed"},
                                     {counts.too_deep, "too many headers"}}) {
    if (count > 0) causes.push_back(fmt::format("{} ({})", cause, count));
  }
  if (!causes.empty()) {
    warn(fmt::format("{}: some of its {} packets were skipped: {}", name, counts.frames,
                     fmt::join(causes, ", ")));
  }
  if (counts.frames > 0 && counts.not_ip == counts.frames)
    warn(name + ": none of its packets is IP");
}

}  // namespace

bool IsCapture(InputFile& file) {
  // pcap with microseconds, nanoseconds or Kuznetsov's fields, in either byte order, and pcapng.
  constexpr std::array<std::string_view, 4> kMagics = {"\xA1\xB2\xC3\xD4", "\xA1\xB2\x3C\x4D",
                                                       "\xA1\xB2\xCD\x34", "\n\r\r\n"};
  const std::string_view start = file.Peek(4);
  return std::ranges::any_of(kMagics, [&](std::string_view magic) {
    return start == magic || std::equal(start.rbegin(), start.rend(), magic.begin(), magic.end());
  });
}

Layer FirstLayerOrFail(int link_type, const std::string& name) {
  if (const std::optional<Layer> first = FirstLayer(link_type)) return *first;
  Fail("{}: its link type, {}, is not one that NeuroPulse reads", name,
       pcap_datalink_val_to_description_or_dlt(link_type));
}

Microseconds MeterFrame(const pcap_pkthdr& header, const uint8_t* data, Layer first,
                        Decoder& decoder, Meter& meter) {
  const Microseconds time = TimeOf(header);
  const Bytes bytes({data, header.caplen}, std::max(header.len, header.caplen));
  for (const Packet& packet : decoder.Decode(first, time, bytes)) meter.Add(packet);
  return time;
}

// libpcap reads from a C stream, and an exception must not pass through it.
class CaptureReader::Stream {
 public:
  explicit Stream(InputFile& file) : file_(file) {}

  // For libpcap to close.
  std::FILE* Open() {
    std::FILE* stream = fopencookie(this, "r", {.read = Read});
    if (stream == nullptr) throw std::bad_alloc();
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static ssize_t Read(void* cookie, char* out, size_t count) {
    Stream& self = *static_cast<Stream*>(cookie);
    try {
      return static_cast<ssize_t>(self.file_.Read({out, count}));
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  InputFile& file_;
  std::exception_ptr failure_;
};

CaptureReader::CaptureReader(InputFile file, Fragments& fragments, ReadHistory* history,
                             const Warn& warn)
    : file_(std::move(file)),
      warn_(warn),
      source_(std::make_unique<Stream>(file_)),
      decoder_(fragments) {
  std::FILE* stream = source_->Open();
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  capture_.reset(pcap_fopen_offline(stream, error.data()));
  if (!capture_) {
    std::fclose(stream);
    source_->RethrowFailure();
    Fail("{}: cannot read the capture: {}", file_.name(), error.data());
  }
  first_layer_ = FirstLayerOrFail(pcap_datalink(capture_.get()), file_.name());
  if (history != nullptr) filter_.emplace(*history);
}

CaptureReader::~CaptureReader() = default;

bool CaptureReader::ReadFrame() {
  if (status_ == 1) status_ = pcap_next_ex(capture_.get(), &header_, &data_);
  frames_ += status_ == 1 ? 1 : 0;
  return status_ == 1;
}

bool CaptureReader::ReadNewFrame(Filter& filter) {
  constexpr size_t kHashedBytes = 64;
  while ((filter.is_skipping() || filter.held().empty()) && ReadFrame()) {
    const std::span bytes(data_, header_->caplen);
    const std::string_view head(reinterpret_cast<const char*>(data_),
                                std::min(bytes.size(), kHashedBytes));
    if (filter.Add(StableHash(head, time().count()),
                   [&] { return Frame{*header_, {bytes.begin(), bytes.end()}}; }))
      return true;
  }
  if (filter.held().empty()) return false;
  held_ = std::move(filter.held().front());
  filter.held().pop_front();
  header_ = &held_.header;
  data_ = held_.bytes.data();
  return true;
}

bool CaptureReader::Next() {
  if (filter_ ? ReadNewFrame(*filter_) : ReadFrame()) return true;
  Finish();
  return false;
}

void CaptureReader::Finish() {
  if (filter_) filter_->MarkEnd();
  WarnOfSkipped(decoder_, file_.name(), warn_);
  source_->RethrowFailure();
  if (status_ != PCAP_ERROR) return;
  if (std::feof(pcap_file(capture_.get())) == 0)
    Fail("{}: cannot read packet {}: {}", file_.name(), frames_ + 1, pcap_geterr(capture_.get()));
  warn_(fmt::format("{}: the capture is cut off in packet {}; those before it were read",
                    file_.name(), frames_ + 1));
}

Microseconds CaptureReader::time() const { return TimeOf(*header_); }

bool CaptureReader::HasSameFrameAs(const CaptureReader& other) const {
  return time() == other.time() && header_->len == other.header_->len &&
         std::equal(data_, data_ + std::min(header_->caplen, other.header_->caplen), other.data_);
}

void CaptureReader::MeterInto(Meter& meter) {
  MeterFrame(*header_, data_, first_layer_, decoder_, meter);
}

}  // namespace neuropulse
