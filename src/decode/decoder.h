#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "decode/layers.h"

namespace neuropulse {

// The first layer of frames with libpcap's link type, if it is one that we read.
std::optional<Layer> FirstLayer(int link_type);

// Turns frames into packets. A bad frame is counted, and never an error.
class Decoder {
 public:
  struct Counts {
    size_t frames = 0;
    size_t not_ip = 0;
    size_t truncated = 0;
    size_t malformed = 0;
    size_t too_deep = 0;
  };

  // `fragments` must outlive the decoder.
  explicit Decoder(Fragments& fragments) : fragments_(fragments) {}

  // The result is valid until the next call.
  std::span<const Packet> Decode(Layer first, Microseconds time, Bytes bytes);

  const Counts& counts() const { return counts_; }

 private:
  Fragments& fragments_;
  std::vector<Packet> packets_;
  Counts counts_;
};

}  // namespace neuropulse
