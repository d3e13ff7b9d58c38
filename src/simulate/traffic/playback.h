#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "decode/packet.h"

namespace neuropulse::sim {

// Plays a flow as packets: the handshake, then both ends in turn, then the close. They are evenly
// spaced, except that each event or client's message begins a turn at its own time. The counts of
// packets and of payload bytes are the flow's, so an event that has no room in them is left out.
class Playback {
 public:
  explicit Playback(const Flow& flow);

  bool done() const { return at_ == turns_.size(); }
  // Of the next packet.
  Microseconds time() const;
  // Its payload is the bytes of an event, if it has any, and lives as long as this object.
  Packet Next();

 private:
  // Index 0 of each pair is the originator's.
  struct Turn {
    double begin = 0;  // Microseconds since the start of the flow.
    double step = 0;   // From one packet to the next.
    std::array<uint64_t, 2> packets{};
    std::array<uint64_t, 2> payload{};
    std::array<std::string, 2> heads = {};  // What the first packet of each end starts with.
  };

  std::vector<Turn> TurnsOfMessages(const Flow& flow) const;
  std::vector<Turn> TurnsOfEvents(const Flow& flow, uint64_t most) const;
  void Plan(const Flow& flow);
  void ShareOut(size_t side, uint64_t packets, bool by_payload);
  void SkipEndedTurns();

  uint64_t Total() const { return ends_[0].packets + ends_[1].packets; }
  bool Did(size_t side, std::string_view capitals) const;
  size_t NextSide() const;
  uint8_t Flags(size_t side) const;

  Microseconds start_;
  Microseconds duration_;
  std::array<FlowEnd, 2> ends_;
  uint8_t protocol_;
  std::string history_;
  std::vector<Turn> turns_;

  size_t at_ = 0;
  std::array<uint64_t, 2> sent_in_turn_{};
  std::array<uint64_t, 2> sent_{};
  std::array<uint64_t, 2> payload_{};
};

}  // namespace neuropulse::sim
