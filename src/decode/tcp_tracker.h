#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "decode/packet.h"

namespace neuropulse {

// Follows one TCP connection, and describes it in Zeek's terms.
class TcpTracker {
 public:
  // Adds Zeek's letters for the packet to `history`.
  void Add(const Packet& packet, bool from_originator, std::string& history);

  // Whether the packet opens a new connection between the same ports.
  bool IsReusedBy(const Packet& packet) const;

  // Whether the packet's numbers follow on from those of this connection.
  bool IsContinuedBy(const Packet& packet, bool from_originator) const;

  bool IsUnansweredAttempt() const;
  bool IsOver() const;  // Only stragglers can follow.
  bool BothHaveClosed() const { return sides_[0].HasClosed() && sides_[1].HasClosed(); }

  // Sets the flow's state, and its payload bytes from the sequence numbers.
  void Describe(Flow& flow) const;

 private:
  enum Phase : uint8_t { kSilent, kMidstream, kSynSent, kOpen, kFinished, kReset };

  struct Side {
    Phase phase = kSilent;
    bool sent_fin = false;
    uint8_t letters = 0;              // A bit for each kind that the history has.
    uint32_t initial = 0;             // The sequence number of its SYN.
    uint32_t sent = 0;                // Past the highest that it was seen to send.
    uint32_t reached = 0;             // Likewise, or that the peer acknowledged.
    uint64_t length = 0;              // From `initial` + 1 to `reached`.
    std::array<uint32_t, 3> marks{};  // Where its last SYN, FIN and RST were.
    uint32_t repeats = 0;
    uint32_t zero_windows = 0;

    bool HasClosed() const { return phase >= kFinished; }
    bool LacksHandshake() const { return phase <= kMidstream; }
    uint64_t PayloadBytes() const { return length - (sent_fin && length > 0 ? 1 : 0); }
    void Reach(uint32_t sequence);
  };

  static char KindLetter(const Packet& packet, Side& own);
  static bool CountBytes(const Packet& packet, Side& own, Side& peer);
  static void Advance(const Packet& packet, bool from_originator, Side& own, Side& peer);
  FlowState State() const;

  std::array<Side, 2> sides_;  // The originator first.
};

}  // namespace neuropulse
