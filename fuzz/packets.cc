// The input is a link type, then frames, each after its length, its uncaptured length and its time.
#include <algorithm>
#include <vector>

#include "decode/decoder.h"
#include "decode/meter.h"
#include "outputs/report.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace np = neuropulse;
  if (size == 0 || data[0] >= static_cast<uint8_t>(np::Layer::kIpv6Option)) return 0;
  np::Fragments fragments;
  np::Decoder decoder(fragments);
  np::Meter meter([](np::FlowUpdate&& update) { np::ToJson(update.flow); }, 4);
  for (std::span rest(data + 1, size - 1); rest.size() > 3;) {
    // A copy of its own lets the sanitizer see a read past the frame.
    const std::span frame = rest.subspan(3, std::min<size_t>(rest[0], rest.size() - 3));
    const std::vector<uint8_t> copy(frame.begin(), frame.end());
    const np::Bytes bytes(copy, copy.size() + rest[1]);
    for (const np::Packet& packet : decoder.Decode(static_cast<np::Layer>(data[0]),
                                                   std::chrono::seconds(2 * rest[2]), bytes)) {
      meter.Add(packet);
    }
    rest = rest.subspan(3 + frame.size());
  }
  meter.Flush();
  return 0;
}
