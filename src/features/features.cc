#include "features/features.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "features/services.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

using enum Unit;
using enum Sum;

// An update with what several features take from it.
struct Facts : FlowContext {
  Typical gap = intervals.Gap();
  Typical duration = intervals.Duration();
  Typical request = intervals.SentBytes();
  Typical reply = intervals.ReceivedBytes();
};

struct Definition {
  TrafficFeature feature;
  float (*value)(const Facts&);
};

constexpr float kShortest = 1e-4F;  // Seconds. A log may round a duration to 0.

size_t ProtocolKind(uint8_t protocol) {
  if (protocol == kTcp) return 0;
  if (protocol == kUdp) return 1;
  return IsIcmp(protocol) ? 2 : 3;
}

float PortRange(uint8_t protocol, uint16_t port) {
  if (!HasPorts(protocol)) return kMissing;
  if (port < 1024) return 0;
  return port < 32768 ? 1 : 2;
}

float PacketSize(const Sent& sent) {
  return sent.packets > 0 ? sent.ip_bytes / sent.packets : kMissing;
}

float Share(float part, float whole) {
  return whole > 0 ? 100 * std::min(1.0F, part / whole) : kMissing;
}

// clang-format off
constexpr auto kDefinitions = std::to_array<Definition>({
  {{"protocol", kCategory},
   [](const Facts& f) { return static_cast<float>(ProtocolKind(f.update.flow.protocol)); }},
  {{"service", kCategory},
   [](const Facts& f) {
     return static_cast<float>(ServiceKind(f.update.flow.protocol, f.summary.service & 0xFFFF));
   }},
  {{"outcome", kCategory},
   [](const Facts& f) { return static_cast<float>(f.summary.outcome); }},
  {{"opening", kCategory},
   [](const Facts& f) { return f.summary.has_syn ? 1.0F : 0.0F; }},
  {{"recipient", kCategory},
   [](const Facts& f) { return IsGroupAddress(f.update.target().address) ? 1.0F : 0.0F; }},
  {{"duration", kMilliseconds, "duration", "the flow lasts {}"},
   [](const Facts& f) { return 1000 * f.summary.seconds; }},
  {{"packets_sent", kCount, "packets", "{} packets sent in one flow"},
   [](const Facts& f) { return f.summary.sent.packets; }},
  {{"packets_received", kCount, "replies", "{} packets in reply"},
   [](const Facts& f) { return f.summary.received.packets; }},
  {{"bytes_sent", kSize, "request size", "{} sent in one flow"},
   [](const Facts& f) { return f.summary.sent.payload_bytes; }},
  {{"bytes_received", kSize, "reply size", "{} in reply"},
   [](const Facts& f) { return f.summary.received.payload_bytes; }},
  {{"packet_size_sent", kSize, "request size", "its packets have {} each"},
   [](const Facts& f) { return PacketSize(f.summary.sent); }},
  {{"packet_size_received", kSize, "reply size", "the replies have {} each"},
   [](const Facts& f) { return PacketSize(f.summary.received); }},
  {{"packet_rate", kCount, "packet rate", "{} packets a second in one flow"},
   [](const Facts& f) {
     // One sampled packet stands for many, and says nothing of the time that they took.
     if (IsThinSample(f.update.flow)) return kMissing;
     const float gaps = f.summary.sent.packets - 1;
     return gaps > 0 ? gaps / (f.summary.seconds + kShortest) : kMissing;
   }},
  {{"reply_share", kPercent, "replies", "replies make up {} of the packets"},
   [](const Facts& f) {
     return Share(f.summary.received.packets, f.summary.sent.packets + f.summary.received.packets);
   }},
  {{"since_lookup", kMilliseconds, "lookup", "the source's last DNS query was {} before"},
   [](const Facts& f) { return 1000 * f.since_lookup; }},
  {{"channel_flows_10s", kCount, "flows", "{} flows to this service in 10 s"},
   [](const Facts& f) { return f.channel[{kFlows, kShort}]; }},
  {{"channel_flows_5m", kCount, "flows", "{} flows to this service in 5 minutes"},
   [](const Facts& f) { return f.channel[{kFlows, kMedium}]; }},
  {{"channel_flows", kCount, "flows", "{} flows to this service so far"},
   [](const Facts& f) { return static_cast<float>(f.intervals.flows()); }},
  {{"channel_failed", kPercent, "failure", "{} of the flows to this service fail"},
   [](const Facts& f) { return f.channel.Ratio({kFailed, kLong}, {kFlows, kLong}, 100); }},
  {{"channel_open", kCount, "open", "{} connections held open to this service"},
   [](const Facts& f) { return f.channel[{kSeconds, kShort}] / kWindowSeconds[kShort]; }},
  {{"channel_packets_5m", kCount, "packets", "{} packets to this service in 5 minutes"},
   [](const Facts& f) { return f.channel[{kPackets, kMedium}]; }},
  {{"channel_packet_size", kSize, "request size", "packets to this service average {}"},
   [](const Facts& f) { return f.channel.Ratio({kBytes, kMedium}, {kPackets, kMedium}); }},
  {{"channel_reply_size", kSize, "reply size", "packets from this service average {}"},
   [](const Facts& f) { return f.channel.Ratio({kReplyBytes, kMedium}, {kReplyPackets, kMedium}); }},
  {{"channel_share", kPercent, "share", "this service gets {} of the source's flows"},
   [](const Facts& f) { return Share(f.channel[{kFlows, kLong}], f.source[{kFlows, kLong}]); }},
  {{"gap", kMilliseconds, "period", "a new flow every {}"},
   [](const Facts& f) { return f.gap.median; }},
  {{"gap_spread", kPercent, "timing", "the time between flows varies by {}"},
   [](const Facts& f) { return f.gap.spread; }},
  {{"usual_duration", kMilliseconds, "duration", "the last flows each lasted about {}"},
   [](const Facts& f) { return f.duration.median; }},
  {{"duration_spread", kPercent, "sameness", "the length of the flows varies by {}"},
   [](const Facts& f) { return f.duration.spread; }},
  {{"usual_sent", kSize, "request size", "the last flows each sent about {}"},
   [](const Facts& f) { return f.request.median; }},
  {{"sent_spread", kPercent, "sameness", "the size of the requests varies by {}"},
   [](const Facts& f) { return f.request.spread; }},
  {{"usual_received", kSize, "reply size", "the last flows each received about {}"},
   [](const Facts& f) { return f.reply.median; }},
  {{"received_spread", kPercent, "sameness", "the size of the replies varies by {}"},
   [](const Facts& f) { return f.reply.spread; }},
  {{"pair_flows_10s", kCount, "flows", "{} flows to this host in 10 s"},
   [](const Facts& f) { return f.pair[{kFlows, kShort}]; }},
  {{"pair_ports_5m", kCount, "ports", "{} ports of this host in 5 minutes"},
   [](const Facts& f) { return f.pair[{kPorts, kMedium}]; }},
  {{"pair_ports_2h", kCount, "ports", "{} ports of this host in 2 hours"},
   [](const Facts& f) { return f.pair[{kPorts, kLong}]; }},
  {{"pair_idle_ports_2h", kCount, "ports", "{} ports of this host tried in vain in 2 hours"},
   [](const Facts& f) { return f.pair[{kFailedTargets, kLong}]; }},
  {{"pair_without_data", kPercent, "failure", "{} of the flows to this host exchange no data"},
   [](const Facts& f) { return f.pair.Ratio({kWithoutData, kMedium}, {kFlows, kMedium}, 100); }},
  {{"sweep_hosts_10s", kCount, "hosts", "{} hosts on this port in 10 s"},
   [](const Facts& f) { return f.sweep[{kHosts, kShort}]; }},
  {{"sweep_hosts_5m", kCount, "hosts", "{} hosts on this port in 5 minutes"},
   [](const Facts& f) { return f.sweep[{kHosts, kMedium}]; }},
  {{"sweep_hosts_2h", kCount, "hosts", "{} hosts on this port in 2 hours"},
   [](const Facts& f) { return f.sweep[{kHosts, kLong}]; }},
  {{"sweep_idle_hosts_2h", kCount, "hosts", "{} hosts tried in vain on this port in 2 hours"},
   [](const Facts& f) { return f.sweep[{kFailedTargets, kLong}]; }},
  {{"sweep_flows_per_host", kCount, "flows", "{} flows to each host on this port"},
   [](const Facts& f) { return f.sweep.Ratio({kFlows, kLong}, {kHosts, kLong}); }},
  {{"sweep_without_data", kPercent, "failure", "{} of the flows on this port exchange no data"},
   [](const Facts& f) { return f.sweep.Ratio({kWithoutData, kMedium}, {kFlows, kMedium}, 100); }},
  {{"source_flows_5m", kCount, "flows", "{} flows from the source in 5 minutes"},
   [](const Facts& f) { return f.source[{kFlows, kMedium}]; }},
  {{"source_hosts_5m", kCount, "hosts", "{} hosts contacted in 5 minutes"},
   [](const Facts& f) { return f.source[{kHosts, kMedium}]; }},
  {{"source_ports_5m", kCount, "ports", "{} ports contacted in 5 minutes"},
   [](const Facts& f) { return f.source[{kPorts, kMedium}]; }},
  {{"source_failed", kPercent, "failure", "{} of the source's flows fail"},
   [](const Facts& f) { return f.source.Ratio({kFailed, kMedium}, {kFlows, kMedium}, 100); }},
  {{"target_flows_10s", kCount, "flows", "{} flows to the target in 10 s"},
   [](const Facts& f) { return f.target[{kFlows, kShort}]; }},
  {{"target_sources_10s", kCount, "sources", "{} sources reach the target in 10 s"},
   [](const Facts& f) { return f.target[{kHosts, kShort}]; }},
  {{"target_sources_5m", kCount, "sources", "{} sources reach the target in 5 minutes"},
   [](const Facts& f) { return f.target[{kHosts, kMedium}]; }},
  {{"target_sources_2h", kCount, "sources", "{} sources reach the target in 2 hours"},
   [](const Facts& f) { return f.target[{kHosts, kLong}]; }},
  {{"target_own_flows_2h", kCount, "role", "the target itself begins {} flows in 2 hours"},
   [](const Facts& f) { return f.begun_by_target; }},
  {{"target_ports_10s", kCount, "ports", "{} ports of the target are hit in 10 s"},
   [](const Facts& f) { return f.target[{kPorts, kShort}]; }},
  {{"target_packets_10s", kCount, "packets", "{} packets to the target in 10 s"},
   [](const Facts& f) { return f.target[{kPackets, kShort}]; }},
  {{"target_without_data", kPercent, "failure", "{} of the flows to the target exchange no data"},
   [](const Facts& f) { return f.target.Ratio({kWithoutData, kShort}, {kFlows, kShort}, 100); }},
  {{"server_flows_10s", kCount, "flows", "{} flows from all sources to this service in 10 s"},
   [](const Facts& f) { return f.server[{kFlows, kShort}]; }},
  {{"server_clients_2h", kCount, "sources", "{} clients of this service in 2 hours"},
   [](const Facts& f) { return f.server[{kHosts, kLong}]; }},
  {{"server_failed", kPercent, "failure", "{} of all flows to this service fail"},
   [](const Facts& f) { return f.server.Ratio({kFailed, kMedium}, {kFlows, kMedium}, 100); }},
  {{"port_range", kCategory},
   [](const Facts& f) { return PortRange(f.update.flow.protocol, f.summary.service & 0xFFFF); }},
  {{"reply_ratio", kPercent, "reply size", "the reply has {} of the request's size"},
   [](const Facts& f) {
     const float sent = f.summary.sent.payload_bytes;
     return sent > 0 ? 100 * f.summary.received.payload_bytes / sent : kMissing;
   }},
  {{"sweep_like_flows", kCount, "sameness", "{} flows of the same sizes on this port lately"},
   [](const Facts& f) { return f.sweep.like.LeadOf(f.summary); }},
  {{"server_like_flows", kCount, "sameness", "{} flows of the same sizes to this service lately"},
   [](const Facts& f) { return f.server.like.LeadOf(f.summary); }},
  {{"pair_standing", kCount, "share", "{} times the flows of the target's average source"},
   [](const Facts& f) {
     return f.pair[{kFlows, kShort}] * f.target.Ratio({kHosts, kShort}, {kFlows, kShort});
   }},
  {{"channel_standing", kCount, "share", "{} times the flows of this service's average client"},
   [](const Facts& f) {
     return f.channel[{kFlows, kLong}] * f.server.Ratio({kHosts, kLong}, {kFlows, kLong});
   }},
});
// clang-format on

constexpr auto kFeatures = [] {
  std::array<TrafficFeature, kDefinitions.size()> features{};
  std::ranges::transform(kDefinitions, features.begin(), &Definition::feature);
  return features;
}();

consteval size_t IndexOf(std::string_view name) {
  size_t index = 0;
  while (kFeatures.at(index).name != name) ++index;
  return index;
}

}  // namespace

std::span<const TrafficFeature> TrafficFeatures() { return kFeatures; }

std::vector<Feature> TrafficColumns() {
  std::vector<Feature> columns;
  for (const TrafficFeature& feature : kFeatures)
    columns.push_back({std::string(feature.name), feature.unit == kCategory, {}});
  columns[IndexOf("protocol")].categories = {"TCP", "UDP", "ICMP", "another one"};
  columns[IndexOf("service")].categories = ServiceKinds();
  columns[IndexOf("outcome")].categories.assign(kOutcomeNames.begin(), kOutcomeNames.end());
  columns[IndexOf("opening")].categories = {"no SYN", "a SYN"};
  columns[IndexOf("recipient")].categories = {"one host", "a group"};
  columns[IndexOf("port_range")].categories = {"below 1024", "below 32768", "from 32768"};
  return columns;
}

void ExtractFeatures(const FlowContext& around, std::span<float> record) {
  const Facts facts{around};
  std::ranges::transform(kDefinitions, record.begin(),
                         [&](const Definition& definition) { return definition.value(facts); });
}

float SecondsBetweenFlows(std::span<const float> record) { return record[IndexOf("gap")] / 1000; }

bool IsOneOfMany(std::span<const float> record) {
  constexpr float kMany = 10;
  return record[IndexOf("target_sources_5m")] > kMany * record[IndexOf("source_flows_5m")];
}

bool IsOneOfManyClients(std::span<const float> record) {
  constexpr float kCrowd = 8;
  constexpr float kStandsOut = 4;
  constexpr float kFewServers = 3;
  return record[IndexOf("server_clients_2h")] >= kCrowd &&
         record[IndexOf("channel_standing")] <= kStandsOut &&
         record[IndexOf("sweep_hosts_2h")] <= kFewServers;
}

bool KnowsSprays(const Schema& schema) {
  return std::ranges::count(schema.features, kFeatures[IndexOf("pair_standing")].name,
                            &Feature::name) > 0;
}

bool IsPartOfSpray(std::span<const float> record) {
  constexpr float kCrowd = 15;
  constexpr float kStandsOut = 4;    // Times the average source's flows.
  constexpr float kPortsPerOwn = 8;  // So the others bring most of the ports, up to a sixth of all.
  const float sources = record[IndexOf("target_sources_10s")];
  const float own = record[IndexOf("pair_flows_10s")];
  return sources >= kCrowd && own * sources <= kStandsOut * record[IndexOf("target_flows_10s")] &&
         record[IndexOf("target_ports_10s")] >= std::clamp(kPortsPerOwn * own, 100.0F, 10'000.0F);
}

}  // namespace neuropulse
