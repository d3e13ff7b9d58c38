#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include "decode/packet.h"
#include "net/protocols.h"

namespace neuropulse {

// Splits what a flow's originator sends at its pauses. An implant that keeps one connection open
// shows its rhythm only here.
class ClientMessages {
 public:
  // For the originator's packets.
  void Add(const Packet& packet, Microseconds flow_start) {
    constexpr size_t kMostMessages = 32;
    constexpr uint32_t kPauseMilliseconds = 1000;
    const uint32_t bytes = NewBytes(packet);
    if (bytes == 0) return;
    const auto time = static_cast<uint32_t>(
        std::clamp<int64_t>((packet.time - flow_start).count() / 1000, last_data_, UINT32_MAX));
    if (latest_.bytes > 0 && time - last_data_ >= kPauseMilliseconds) {
      if (earlier_.size() == kMostMessages - 1) earlier_.erase(earlier_.begin());
      earlier_.push_back(latest_);
      latest_ = {};
    }
    if (latest_.bytes == 0) latest_.milliseconds = time;
    latest_.bytes += std::min(bytes, UINT32_MAX - latest_.bytes);
    last_data_ = time;
  }

  void Describe(Flow& flow) const {
    if (earlier_.empty()) return;
    flow.messages.reserve(earlier_.size() + 1);
    flow.messages = earlier_;
    flow.messages.push_back(latest_);
  }

 private:
  // Retransmissions and keep-alives repeat sequence numbers.
  uint32_t NewBytes(const Packet& packet) {
    if (packet.protocol != kTcp) return packet.payload_bytes;
    const uint32_t end =
        packet.sequence + packet.payload_bytes + ((packet.flags & kSyn) != 0 ? 1 : 0);
    const int64_t advance = has_sent_ ? static_cast<int32_t>(end - sent_) : INT32_MAX;
    if (advance <= 0 || (packet.flags & kRst) != 0 || (has_sent_ && packet.payload_bytes == 0))
      return 0;
    has_sent_ = true;
    sent_ = end;
    return std::min<int64_t>(advance, packet.payload_bytes);
  }

  std::vector<ClientMessage> earlier_;
  ClientMessage latest_;
  uint32_t last_data_ = 0;  // In milliseconds since the start.
  uint32_t sent_ = 0;       // Past the highest sequence number.
  bool has_sent_ = false;
};

}  // namespace neuropulse
