#pragma once

#include <array>
#include <cstdint>

#include "decode/packet.h"

namespace neuropulse {

// The segments on which each direction of a flow has been seen. They cannot be part of the flow's
// key, since the way back may be tagged differently, as it always is in GTP.
class FlowSegments {
 public:
  // How well a packet suits the flow, from the worst to the best.
  enum Fit : uint8_t {
    kNone,
    kFirstReply,     // The flow has had no reply yet, and nothing speaks against this one.
    kSameNumbers,    // It is on a new segment, but its numbers are those of the flow.
    kUsualSegment,   // Its direction has used this segment, and the other has not.
    kOpenersSegment  // The flow was opened on this segment.
  };
  // What a packet's own numbers, such as TCP's, say about whether it belongs to the flow.
  enum class Numbers : uint8_t { kDiffer, kUnknown, kAgree };

  void Add(const Packet& packet, bool from_originator) {
    Seen& own = seen_[from_originator ? 0 : 1];
    if (Has(own, packet.path.segment)) return;
    if (seen_[0][0] == kUnused && seen_[1][0] == kUnused) originator_opened_ = from_originator;
    own = {packet.path.segment, own[0], own[1]};
  }

  Fit FitOf(const Packet& packet, bool from_originator, Numbers numbers) const {
    const Seen& own = seen_[from_originator ? 0 : 1];
    const bool is_usual = Has(own, packet.path.segment);
    if (Has(seen_[originator_opened_ ? 0 : 1], packet.path.segment))
      return is_usual || numbers != Numbers::kDiffer ? kOpenersSegment : kFirstReply;
    if (is_usual) return kUsualSegment;
    if (numbers == Numbers::kAgree) return kSameNumbers;
    return numbers == Numbers::kUnknown && own[0] == kUnused ? kFirstReply : kNone;
  }

 private:
  using Seen = std::array<uint32_t, 3>;  // The latest first.
  static constexpr uint32_t kUnused = UINT32_MAX;

  static bool Has(const Seen& seen, uint32_t segment) {
    return seen[0] == segment || seen[1] == segment || seen[2] == segment;
  }

  std::array<Seen, 2> seen_ = {{{kUnused, kUnused, kUnused}, {kUnused, kUnused, kUnused}}};
  bool originator_opened_ = true;  // It sent the first packet that was seen.
};

}  // namespace neuropulse
