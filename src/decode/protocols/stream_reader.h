#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "decode/packet.h"
#include "decode/protocols/reassembly.h"
#include "neuropulse/events.h"

namespace neuropulse {

struct FoundEvent {
  decltype(Event::content) content;
  bool is_from_client = true;
};

// Finds hellos, HTTP heads and DNS messages in one TCP connection. It keeps a message only while
// that is in pieces. In other data, it looks for the next one at the start of each segment, so it
// also finds a hello after STARTTLS or CONNECT.
class StreamReader {
 public:
  // Appends to `found`. The pool must be the same each time, and outlive the reader.
  void Add(const Packet& packet, bool from_originator, ReassemblyPool& pool,
           std::vector<FoundEvent>& found);

 private:
  // What is at the next byte of a direction.
  enum Phase : uint8_t {
    kUnseen,
    kFirstByte,
    kNextMessage,
    kPartOfMessage,
    kOtherData,
    kEncrypted
  };

  struct Direction {
    // Puts a segment in its place, `offset` after `next`. Returns the bytes from `next` on that
    // have no gap, and how many of them an earlier segment has had read.
    std::pair<ByteSpan, size_t> Place(size_t offset, ByteSpan bytes, ReassemblyPool& pool);
    // After `used` of those bytes were read, keeps what is left of a message.
    void KeepRest(ByteSpan bytes, size_t used, uint32_t segment_end, ReassemblyPool& pool);

    std::unique_ptr<Reassembly> pieces;  // From `next` on.
    uint32_t next = 0;                   // The sequence number of the first byte not yet read.
    Phase phase = kUnseen;
    uint8_t segments = 0;  // That are in `pieces`.
    uint8_t early_segments = 0;
    bool gave_status = false;
  };
  struct Reading {
    Direction& direction;
    std::vector<FoundEvent>& found;
    bool is_dns_port;
    bool is_final;    // No more of the message will come.
    size_t searched;  // Its bytes that were read with earlier segments.
  };

  // Each sets the phase, and returns the length of the message if it has read one.
  size_t ReadMessage(ByteSpan bytes, const Reading& reading);
  static size_t ReadTls(ByteSpan bytes, const Reading& reading);
  size_t ReadHttp(ByteSpan bytes, const Reading& reading);
  size_t ReadDnsOverTcp(ByteSpan bytes, const Reading& reading);
  size_t ReadMessages(ByteSpan bytes, Reading reading);

  std::array<Direction, 2> directions_;
  bool is_dns_ = false;
  bool awaits_status_ = false;
  bool is_pipelined_ = false;  // Then a status may belong to any of several requests.
};

}  // namespace neuropulse
