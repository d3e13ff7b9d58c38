// The input is a pcap or pcapng file. Or it is a link type in two bytes and then frames, each after
// its length, its uncaptured length and its time.
#include <algorithm>
#include <vector>

#include "neuropulse/error.h"
#include "outputs/report.h"
#include "sources/capture.h"

namespace {

namespace np = neuropulse;

class Link {
 public:
  void Add(np::CapturedFrame frame) {
    // A copy of its own lets the sanitizer see a read past the frame.
    const std::vector<uint8_t> copy(frame.bytes.begin(), frame.bytes.end());
    frame.bytes = copy;
    np::MeterFrame(frame, decoder_, meter_);
    np::WhyUnusable(decoder_.counts(), frame.link_type);
  }
  void Flush() { meter_.Flush(); }

 private:
  np::Fragments fragments_;
  np::Decoder decoder_{fragments_};
  np::Meter meter_{[](np::FlowUpdate&& update) { np::ToJson(update.flow); }, 4};
};

// Returns false if the input is no capture file.
bool ReadFile(std::span<const uint8_t> input, Link& link) {
  const auto read = [&](std::span<char> out) {
    const size_t count = std::min(out.size(), input.size());
    std::copy_n(input.begin(), count, out.begin());
    input = input.subspan(count);
    return count;
  };
  try {
    np::InputFile bytes("input", {.read = read, .most_bytes = 1 << 20});
    if (!np::IsCapture(bytes)) return false;
    np::CaptureFile file(std::move(bytes));
    for (np::CapturedFrame frame; file.Next(frame);) link.Add(frame);
  } catch (const np::Error&) {
    return true;  // A refusal is a right answer.
  }
  return true;
}

void ReadFrames(std::span<const uint8_t> input, Link& link) {
  const uint32_t link_type = input[0] << 8 | input[1];
  for (std::span rest = input.subspan(2); rest.size() > 3;) {
    const std::span frame = rest.subspan(3, std::min<size_t>(rest[0], rest.size() - 3));
    link.Add({std::chrono::seconds(2 * rest[2]), frame,
              static_cast<uint32_t>(frame.size() + rest[1]), link_type});
    rest = rest.subspan(3 + frame.size());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Link link;
  if (size >= 2 && !ReadFile({data, size}, link)) ReadFrames({data, size}, link);
  link.Flush();
  return 0;
}
