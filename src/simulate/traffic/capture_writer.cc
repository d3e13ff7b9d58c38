#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <queue>
#include <string>

#include "decode/packet.h"
#include "simulate/traffic/writers.h"

namespace neuropulse::sim {
namespace {

// Plays a flow as packets, evenly over its duration: the handshake, then both ends in turn, then
// the close.
class Playback {
 public:
  Playback(const Flow& flow, uint64_t order) : flow_(flow), order_(order) {}

  bool done() const { return sent_[0] + sent_[1] == Total(); }
  Microseconds time() const {
    const auto steps = static_cast<double>(std::max<uint64_t>(Total(), 2) - 1);
    return flow_.start +
           Microseconds(std::llround(static_cast<double>(flow_.duration.count()) *
                                     static_cast<double>(sent_[0] + sent_[1]) / steps));
  }
  bool operator>(const Playback& other) const {
    return std::pair(time(), order_) > std::pair(other.time(), other.order_);
  }

  Packet Next() {
    const size_t side = NextSide();
    const FlowEnd& from = End(side);
    const FlowEnd& to = End(1 - side);
    Packet packet{.time = time(),
                  .source = from.address,
                  .destination = to.address,
                  .source_port = from.port,
                  .destination_port = to.port,
                  .protocol = flow_.protocol};
    uint64_t carriers = from.packets - sent_[side];
    if (flow_.protocol == kTcp) {
      packet.flags = Flags(side);
      packet.sequence = 1000 + static_cast<uint32_t>(payload_[side]) +
                        (Did(side, "SH") && (packet.flags & kSyn) == 0 ? 1 : 0);
      packet.acknowledged =
          (packet.flags & kAck) == 0 ? 0 : 1001 + static_cast<uint32_t>(payload_[1 - side]);
      if (Did(side, "D"))
        carriers = (packet.flags & kSyn) != 0 ? 0 : carriers - (Did(side, "FR") ? 1 : 0);
    }
    packet.payload_bytes =
        carriers == 0
            ? 0
            : std::min<uint64_t>(65'000, (from.payload_bytes - payload_[side]) / carriers);
    packet.ip_bytes =
        packet.payload_bytes +
        std::min<uint64_t>(
            80, (from.ip_bytes - std::min(from.ip_bytes, from.payload_bytes)) / from.packets);
    if (flow_.protocol == kTcp && packet.payload_bytes > 0) packet.flags |= kPush;
    payload_[side] += packet.payload_bytes;
    ++sent_[side];
    return packet;
  }

 private:
  const FlowEnd& End(size_t side) const { return side == 0 ? flow_.originator : flow_.responder; }
  uint64_t Total() const { return End(0).packets + End(1).packets; }

  bool Did(size_t side, std::string_view capitals) const {
    return std::ranges::any_of(capitals, [&](char capital) {
      return flow_.history.find(side == 0 ? capital : static_cast<char>(std::tolower(capital))) !=
             std::string::npos;
    });
  }

  size_t NextSide() const {
    if (sent_[0] == End(0).packets || sent_[1] == End(1).packets)
      return sent_[0] == End(0).packets ? 1 : 0;
    if (sent_[0] == 0 || sent_[1] == 0) return sent_[0] == 0 ? 0 : 1;
    const auto progress = [&](size_t side) {
      return static_cast<double>(sent_[side] + 1) / static_cast<double>(End(side).packets);
    };
    return progress(0) <= progress(1) ? 0 : 1;
  }

  uint8_t Flags(size_t side) const {
    const bool is_first = sent_[side] == 0;
    const bool is_last = sent_[side] + 1 == End(side).packets;
    const bool goes_on = Did(side, "AD");
    if (Did(side, "SH") && (is_first || !(goes_on || Did(side, "FR"))))
      return Did(side, "S") ? kSyn : kSyn | kAck;
    if (Did(side, "FR") && (is_last || !(goes_on || Did(side, "SH")))) {
      return (Did(side, "F") ? kFin : kRst) | (side == 0 && !goes_on ? 0 : kAck);
    }
    return flow_.history.empty() || flow_.history == "r" ? 0 : kAck;
  }

  Flow flow_;
  uint64_t order_;
  std::array<uint64_t, 2> sent_{};
  std::array<uint64_t, 2> payload_{};
};

class Frame {
 public:
  // Without IPv4's id, two equal packets in quick succession would pass for a mirror port's copies.
  Frame(const Packet& packet, uint16_t id) {
    const bool is_v4 = packet.source.is_v4();
    const uint32_t ip_header = is_v4 ? 20 : 40;
    const uint32_t spare = packet.ip_bytes - packet.payload_bytes;
    const uint32_t header =
        packet.protocol == kTcp
            ? std::clamp(spare, ip_header + 20, ip_header + 60) / 4 * 4 - ip_header
            : 8;
    const uint32_t length = header + packet.payload_bytes;
    Put(0x020000000001, 6).Put(0x020000000002, 6).Put(is_v4 ? 0x0800 : 0x86DD, 2);
    if (is_v4) {
      Put(0x4500, 2)
          .Put(ip_header + length, 2)
          .Put(id, 2)
          .Put(0x4000, 2)
          .Put(64, 1)
          .Put(packet.protocol, 1)
          .Put(0, 2);
    } else {
      Put(0x60000000, 4).Put(length, 2).Put(packet.protocol, 1).Put(64, 1);
    }
    for (const Address* address : {&packet.source, &packet.destination})
      bytes_.append(address->bytes.end() - (is_v4 ? 4 : 16), address->bytes.end());
    if (is_v4) SetIpChecksum();
    const size_t transport = bytes_.size();
    PutTransport(packet, header);
    bytes_.resize(transport + header);
    wire_length_ = bytes_.size() + packet.payload_bytes;
  }

  const std::string& bytes() const { return bytes_; }
  uint32_t wire_length() const { return wire_length_; }

 private:
  Frame& Put(uint64_t value, int size) {
    while (size-- > 0) bytes_ += static_cast<char>(value >> 8 * size);
    return *this;
  }

  void SetIpChecksum() {
    uint32_t sum = 0;
    for (size_t at = 14; at < 34; ++at)
      sum += static_cast<uint8_t>(bytes_[at]) << (at % 2 == 0 ? 8 : 0);
    while (sum > 0xFFFF) sum = (sum & 0xFFFF) + (sum >> 16);
    bytes_[24] = static_cast<char>(~sum >> 8);
    bytes_[25] = static_cast<char>(~sum);
  }

  void PutTransport(const Packet& packet, uint32_t header) {
    if (IsIcmp(packet.protocol)) {
      Put(packet.source_port, 1)
          .Put(IcmpPartner(packet.protocol, packet.source_port) ? 0 : packet.destination_port, 1);
    } else if (HasPorts(packet.protocol)) {
      Put(packet.source_port, 2).Put(packet.destination_port, 2);
    }
    if (packet.protocol == kUdp) Put(header + packet.payload_bytes, 2);
    if (packet.protocol == kTcp)
      Put(packet.sequence, 4)
          .Put(packet.acknowledged, 4)
          .Put(header << 2, 1)
          .Put(packet.flags, 1)
          .Put(64240, 2);
  }

  std::string bytes_;
  uint32_t wire_length_ = 0;
};

class CaptureWriter : public FlowWriter {
 public:
  // A capture is in the byte order of the machine that wrote it.
  explicit CaptureWriter(OutputFile& file) : file_(file) {
    constexpr uint32_t kSnapLength = 128;
    constexpr uint32_t kEthernet = 1;
    Write(std::array<uint32_t, 1>{0xA1B2C3D4});
    Write(std::array<uint16_t, 2>{2, 4});
    Write(std::array<uint32_t, 4>{0, 0, kSnapLength, kEthernet});
  }

  void Add(const LabelledFlow& labelled) override {
    PlayUntil(labelled.flow.start);
    if (const Playback playback(labelled.flow, flows_++); !playback.done()) playing_.push(playback);
  }

  void Finish() override { PlayUntil(Microseconds::max()); }

 private:
  template <typename Numbers>
  void Write(const Numbers& numbers) {
    file_.Write({reinterpret_cast<const char*>(numbers.data()), sizeof(numbers)});
  }

  void PlayUntil(Microseconds time) {
    while (!playing_.empty() && playing_.top().time() < time) {
      Playback playback = playing_.top();
      playing_.pop();
      const Packet packet = playback.Next();
      const Frame frame(packet, ++frames_);
      Write(std::array{static_cast<uint32_t>(packet.time.count() / 1'000'000),
                       static_cast<uint32_t>(packet.time.count() % 1'000'000),
                       static_cast<uint32_t>(frame.bytes().size()), frame.wire_length()});
      file_.Write(frame.bytes());
      if (!playback.done()) playing_.push(std::move(playback));
    }
  }

  OutputFile& file_;
  std::priority_queue<Playback, std::vector<Playback>, std::greater<>> playing_;
  uint64_t flows_ = 0;
  uint16_t frames_ = 0;
};

}  // namespace

std::unique_ptr<FlowWriter> MakeCaptureWriter(OutputFile& file) {
  return std::make_unique<CaptureWriter>(file);
}

}  // namespace neuropulse::sim
