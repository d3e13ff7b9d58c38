#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "decode/protocols/cursor.h"
#include "simulate/traffic/playback.h"
#include "simulate/traffic/wire.h"
#include "simulate/traffic/writers.h"

namespace neuropulse::sim {
namespace {

class Frame : Wire {
 public:
  // Without IPv4's id, two equal packets in quick succession would pass for a mirror port's copies.
  // IPv6 has no id, so there TCP's window varies, or the checksum of a payload that is cut off.
  Frame(const Packet& packet, uint16_t id) {
    const bool is_v4 = packet.source.is_v4();
    const uint32_t ip_header = is_v4 ? 20 : 40;
    const uint32_t spare = packet.ip_bytes - packet.payload_bytes;
    const uint32_t header =
        packet.protocol == kTcp
            ? std::clamp(spare, ip_header + 20, ip_header + 60) / 4 * 4 - ip_header
            : 8;
    const uint32_t length = header + packet.payload_bytes;
    bytes.reserve(14 + ip_header + header + packet.payload.size());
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
    Put(packet.source).Put(packet.destination);
    if (is_v4) Set(24, ChecksumFrom(14, 0));
    const size_t transport = bytes.size();
    PutTransport(packet, header, is_v4 ? 64240 : 64240 - id % 1024);
    bytes.resize(transport + header);
    wire_length_ = bytes.size() + packet.payload_bytes;
    Put(TextOf(packet.payload));
    if (!is_v4 && (packet.protocol == kUdp || packet.protocol == kIcmp6)) {
      constexpr size_t kAddresses = 22;
      const uint32_t unseen = bytes.size() < wire_length_ ? id : 0;
      Set(transport + (packet.protocol == kUdp ? 6 : 2),
          ChecksumFrom(kAddresses, packet.protocol + length + unseen));
    }
  }

  const std::string& captured() const { return bytes; }
  uint32_t wire_length() const { return wire_length_; }

 private:
  // The Internet checksum of `sum` and the bytes from `first` on. It is never 0.
  uint16_t ChecksumFrom(size_t first, uint32_t sum) const {
    for (size_t at = first; at < bytes.size(); ++at)
      sum += static_cast<uint8_t>(bytes[at]) << (at % 2 == 0 ? 8 : 0);
    while (sum > 0xFFFF) sum = (sum & 0xFFFF) + (sum >> 16);
    return sum == 0xFFFF ? 0xFFFF : static_cast<uint16_t>(~sum);
  }

  void Set(size_t at, uint16_t value) { bytes.replace(at, 2, Wire().Put(value, 2).bytes); }

  void PutTransport(const Packet& packet, uint32_t header, uint16_t window) {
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
          .Put(window, 2);
  }

  uint32_t wire_length_ = 0;
};

class CaptureWriter : public FlowWriter {
 public:
  // A capture is in the byte order of the machine that wrote it.
  explicit CaptureWriter(OutputFile& file) : file_(file) {
    constexpr uint32_t kSnapLength = 65'535;
    constexpr uint32_t kEthernet = 1;
    Write(std::array<uint32_t, 1>{0xA1B2C3D4});
    Write(std::array<uint16_t, 2>{2, 4});
    Write(std::array<uint32_t, 4>{0, 0, kSnapLength, kEthernet});
  }

  void Add(const LabelledFlow& labelled) override {
    PlayUntil(labelled.flow.start);
    Playback playback(labelled.flow);
    if (!playback.done())
      playing_.emplace(std::pair(playback.time(), flows_++), std::move(playback));
  }

  void Finish() override { PlayUntil(Microseconds::max()); }

 private:
  template <typename Numbers>
  void Write(const Numbers& numbers) {
    file_.Write({reinterpret_cast<const char*>(numbers.data()), sizeof(numbers)});
  }

  void PlayUntil(Microseconds time) {
    while (!playing_.empty() && playing_.begin()->first.first < time) {
      auto node = playing_.extract(playing_.begin());
      Playback& playback = node.mapped();
      const Packet packet = playback.Next();
      const Frame frame(packet, ++frames_);
      Write(std::array{static_cast<uint32_t>(packet.time.count() / 1'000'000),
                       static_cast<uint32_t>(packet.time.count() % 1'000'000),
                       static_cast<uint32_t>(frame.captured().size()), frame.wire_length()});
      file_.Write(frame.captured());
      if (playback.done()) continue;
      node.key().first = playback.time();
      playing_.insert(std::move(node));
    }
  }

  OutputFile& file_;
  // By the time of the next packet, and then by the order of the flows.
  std::map<std::pair<Microseconds, uint64_t>, Playback> playing_;
  uint64_t flows_ = 0;
  uint16_t frames_ = 0;
};

}  // namespace

std::unique_ptr<FlowWriter> MakeCaptureWriter(OutputFile& file) {
  return std::make_unique<CaptureWriter>(file);
}

}  // namespace neuropulse::sim
