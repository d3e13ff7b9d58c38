// pcap and pcapng files, through libpcap.
#pragma once

#include <pcap/pcap.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decode/decoder.h"
#include "decode/fragments.h"
#include "decode/meter.h"
#include "io/input_file.h"
#include "sources/read_history.h"

namespace neuropulse {

using Warn = std::function<void(const std::string&)>;

bool IsCapture(InputFile& file);

// Throws Error, starting with `name`, for a link type that we do not read.
Layer FirstLayerOrFail(int link_type, const std::string& name);

// Gives the meter the packets of one frame, and returns its time.
Microseconds MeterFrame(const pcap_pkthdr& header, const uint8_t* data, Layer first,
                        Decoder& decoder, Meter& meter);

// The frames of one file. One that is cut off, and packets that cannot be read, are warnings.
class CaptureReader {
 public:
  // Throws Error for an unknown link type. `history` may be null. All three must outlive it.
  CaptureReader(InputFile file, Fragments& fragments, ReadHistory* history, const Warn& warn);
  ~CaptureReader();
  CaptureReader(const CaptureReader&) = delete;
  CaptureReader& operator=(const CaptureReader&) = delete;

  // Moves to the next frame, or returns false at the end. Throws Error for a damaged file.
  bool Next();
  Microseconds time() const;
  bool HasSameFrameAs(const CaptureReader& other) const;
  void MeterInto(Meter& meter);

  double Fraction() const { return file_.Fraction().value_or(0); }

 private:
  class Stream;
  struct Frame {
    pcap_pkthdr header;
    std::vector<uint8_t> bytes;
  };

  using Filter = HistoryFilter<Frame, 16'384>;

  bool ReadFrame();
  bool ReadNewFrame(Filter& filter);
  void Finish();

  InputFile file_;
  const Warn& warn_;
  std::unique_ptr<Stream> source_;
  std::unique_ptr<pcap_t, decltype(&pcap_close)> capture_{nullptr, pcap_close};
  Layer first_layer_{};
  Decoder decoder_;
  std::optional<Filter> filter_;
  Frame held_{};
  pcap_pkthdr* header_ = nullptr;
  const uint8_t* data_ = nullptr;
  size_t frames_ = 0;
  int status_ = 1;
};

}  // namespace neuropulse
