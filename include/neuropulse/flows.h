// Network flows, from captures and from other tools' logs. docs/traffic.md gives the rules.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "neuropulse/address.h"
#include "neuropulse/events.h"
#include "neuropulse/input.h"

namespace neuropulse {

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
  kUnknown,  // Not one of Zeek's. The source of this TCP flow gave no flags.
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

// Data that a client sent after a pause of a second or more, up to its next such pause.
struct ClientMessage {
  uint32_t milliseconds = 0;  // Since the start of the flow.
  uint32_t bytes = 0;

  bool operator==(const ClientMessage&) const = default;
};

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

  std::string service;      // Zeek's words, such as "dns" or "quic,ssl". Empty if unknown.
  std::string server_name;  // The SNI or Host, or else the name that DNS gave for the responder.
  bool is_proxied = false;  // The responder is a proxy, which was asked for `server_name`.
  std::vector<Event> events;
  std::vector<ClientMessage> messages;  // The latest 32, from packets, if there was more than one.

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
