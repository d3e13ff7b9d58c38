// Network flows, from captures and from other tools' logs. docs/traffic.md gives the rules.
#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "neuropulse/input.h"

namespace neuropulse {

// IPv6, or IPv4 mapped into it.
struct Address {
  std::array<uint8_t, 16> bytes{};

  static Address FromV4(const uint8_t* four);
  static Address FromV6(const uint8_t* sixteen);
  static std::optional<Address> Parse(std::string_view text);

  bool is_v4() const;
  std::string ToString() const;
  auto operator<=>(const Address&) const = default;
};

struct Subnet {
  Address address;
  size_t bits = 0;  // Of all 128.

  // 10.0.0.0/8, one address, or * for all. Throws Error, starting with `where`, for other text.
  static Subnet Parse(std::string_view text, const std::string& where);

  bool Holds(const Address& other) const;
};

// Zeek's `conn_state`.
enum class FlowState : uint8_t {
  kS0,
  kS1,
  kSf,
  kRej,
  kS2,
  kS3,
  kRsto,
  kRstr,
  kRstos0,
  kRstrh,
  kSh,
  kShr,
  kOth,
};

// One end of a flow, and what it sent.
struct FlowEnd {
  Address address;
  // For ICMP, the type at one end, and the reply's type or the code at the other.
  uint16_t port = 0;
  uint64_t packets = 0;
  uint64_t ip_bytes = 0;
  uint64_t payload_bytes = 0;

  bool operator==(const FlowEnd&) const = default;
};

using Microseconds = std::chrono::microseconds;

struct Flow {
  Microseconds start{};  // Since 1970, in UTC.
  Microseconds duration{};
  FlowEnd originator;
  FlowEnd responder;
  uint8_t protocol = 0;  // The IP protocol number.
  FlowState state = FlowState::kOth;
  float sampling_rate = 1;  // One packet in this many was seen, and the counts are scaled by it.
  std::string history;      // Zeek's letters.
  std::string uid;          // Zeek's, if the flow came from its log.

  bool operator==(const Flow&) const = default;
};

using FlowSink = std::function<void(const Flow&)>;

// Gives `sink` each flow of the files, which are captures, flow logs, or folders of Zeek logs. They
// are merged by time, and a flow that is in several comes once. Bad packets and lines are skipped,
// and counted in a warning. Throws Error for a file that cannot be read, after the sink has had all
// other flows.
void ReadFlows(const Input& input, const FlowSink& sink, const ProgressCallback& progress = {});

// Whether the path is a capture, a folder, or a log from Zeek, Suricata, Argus or nfdump. A pipe
// cannot be read twice, so it is none.
bool IsTraffic(const std::string& path);

// Version 1, with the seed 0. Empty if the log did not name the protocol.
std::string CommunityId(const Flow& flow);

}  // namespace neuropulse
