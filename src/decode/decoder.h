#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "decode/layers.h"

namespace neuropulse {

// Turns frames into packets. A bad frame is counted, and never an error.
class Decoder {
 public:
  // Frames, by the layer that ended them.
  class Counts {
   public:
    void Add(Layer end) { ++ended_[static_cast<size_t>(end)]; }
    size_t operator[](Layer end) const { return ended_[static_cast<size_t>(end)]; }
    size_t frames() const { return From(Layer::kDone); }
    size_t faults() const { return From(Layer::kTruncated); }
    Counts Since(const Counts& earlier) const;

   private:
    size_t From(Layer first) const;

    std::array<size_t, static_cast<size_t>(Layer::kCount)> ended_{};
  };

  // `fragments` must outlive the decoder.
  explicit Decoder(Fragments& fragments) : fragments_(fragments) {}

  // The result is valid until the next call.
  std::span<const Packet> Decode(Layer first, Microseconds time, Bytes bytes);

  const Counts& counts() const { return counts_; }

 private:
  Layer DecodeLayers(Layer first, Frame& frame);
  void LeaveOutMirror(size_t index);

  Fragments& fragments_;
  std::vector<Packet> packets_;
  Counts counts_;
  size_t with_packets_ = 0;  // Frames.
  size_t mirrored_ = 0;      // Those of them whose packet came in a mirror's datagram.
};

}  // namespace neuropulse
