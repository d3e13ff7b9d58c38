// From the frames of a capture to the meter.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "decode/decoder.h"
#include "decode/fragments.h"
#include "decode/meter.h"
#include "sources/capture_file.h"
#include "sources/read_history.h"

namespace neuropulse {

using Warn = std::function<void(const std::string&)>;

// Says that this link type is not read.
std::string UnreadLinkText(uint32_t link_type);

// If most of the frames cannot be used, says so with the cause. Otherwise it is empty.
std::string WhyUnusable(const Decoder::Counts& counts, uint32_t link_type);

// Gives the meter the packets of one frame.
void MeterFrame(const CapturedFrame& frame, Decoder& decoder, Meter& meter);

// The frames of one file. One that is cut off, and a minority of packets that cannot be read, are
// warnings.
class CaptureReader {
 public:
  // `history` may be null. All three must outlive it.
  CaptureReader(InputFile file, Fragments& fragments, ReadHistory* history, const Warn& warn);

  // Moves to the next frame, or returns false at the end. Throws Error for a damaged file, and at
  // the end of one that was mostly unusable.
  bool Next();
  Microseconds time() const { return frame_.time; }
  bool HasSameFrameAs(const CaptureReader& other) const;
  void MeterInto(Meter& meter);

  double Fraction() const { return file_.file().Fraction().value_or(0); }

 private:
  struct HeldFrame {
    CapturedFrame frame;
    std::vector<uint8_t> bytes;
  };

  using Filter = HistoryFilter<HeldFrame, 16'384>;

  bool ReadFrame();
  bool ReadNewFrame(Filter& filter);
  void Finish();

  CaptureFile file_;
  const Warn& warn_;
  Decoder decoder_;
  std::optional<Filter> filter_;
  HeldFrame held_;
  CapturedFrame frame_;
  uint32_t suspect_link_type_ = 0;  // Of the latest frame that did not fit it.
  bool has_ended_ = false;
  std::exception_ptr failure_;  // It waits until the held frames have been passed on.
};

}  // namespace neuropulse
