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
#include "decode/decoder.h"

namespace neuropulse {
namespace {

// libpcap reads from a C stream, and an exception must not pass through it.
class Stream {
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

void ReadCapture(InputFile& file, Fragments& fragments, Meter& meter, const Warn& warn,
                 const std::function<void()>& tick) {
  constexpr size_t kFramesBetweenTicks = 1 << 16;
  Stream source(file);
  std::FILE* stream = source.Open();
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  const std::unique_ptr<pcap_t, void (*)(pcap_t*)> capture(pcap_fopen_offline(stream, error.data()),
                                                           pcap_close);
  if (!capture) {
    std::fclose(stream);
    source.RethrowFailure();
    Fail("{}: cannot read the capture: {}", file.name(), error.data());
  }
  const Layer first = FirstLayerOrFail(pcap_datalink(capture.get()), file.name());
  Decoder decoder(fragments);
  meter.StartFile();
  pcap_pkthdr* header = nullptr;
  const uint8_t* data = nullptr;
  int status = 0;
  while ((status = pcap_next_ex(capture.get(), &header, &data)) == 1) {
    MeterFrame(*header, data, first, decoder, meter);
    if (decoder.counts().frames % kFramesBetweenTicks == 0) tick();
  }
  WarnOfSkipped(decoder, file.name(), warn);
  source.RethrowFailure();
  if (status != PCAP_ERROR) return;
  const size_t frames = decoder.counts().frames;
  if (std::feof(stream) == 0)
    Fail("{}: cannot read packet {}: {}", file.name(), frames + 1, pcap_geterr(capture.get()));
  warn(fmt::format("{}: the capture is cut off in packet {}; those before it were read",
                   file.name(), frames + 1));
}

}  // namespace neuropulse
