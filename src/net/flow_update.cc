#include "net/flow_update.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "base/stable_hash.h"

namespace neuropulse {
namespace {

// Fewer would only repeat the update before, as on a connection that idles.
constexpr uint64_t kFewestNewPackets = 24;

uint64_t NextDoubling(const FlowProgress& earlier) {
  return std::max<uint64_t>(256, std::bit_ceil(earlier.packets + 1));
}

// Each minute, and from ten minutes on each tenth of the age. So no flow takes over 300 updates.
Microseconds NextAge(const FlowProgress& earlier) {
  return earlier.age + std::max<Microseconds>(std::chrono::minutes(1), earlier.age / 10);
}

uint64_t Part(uint64_t total, double share) {
  return std::llround(static_cast<double>(total) * share);
}

// What tells apart the events that one flow has at one time.
uint64_t MarkOf(const DnsEvent& dns) {
  return StableHash(dns.query, dns.id << 16 | dns.type) + dns.code.has_value() +
         2 * (dns.addresses.empty() ? 0 : StableHash(dns.addresses.front().ToString()));
}
uint64_t MarkOf(const TlsEvent& tls) { return tls.version << 1 | (tls.is_quic ? 1 : 0); }
uint64_t MarkOf(const HttpEvent& http) { return StableHash(http.method, http.status); }
uint64_t MarkOf(const DhcpEvent& dhcp) { return StableHash(dhcp.host_name); }

}  // namespace

uint64_t Fingerprint(const Flow& flow) {
  Random hash(flow.start.count());
  hash.Mix(flow.duration.count() << 8 | flow.protocol);
  for (const FlowEnd* end : {&flow.originator, &flow.responder}) {
    for (const uint64_t word : std::bit_cast<std::array<uint64_t, 2>>(end->address.bytes))
      hash.Mix(word);
    hash.Mix(end->port);
  }
  // Every format logs this. Either count of bytes, and each end's packets, may be an estimate.
  hash.Mix(FlowProgress::Of(flow).packets);
  for (const Event& event : flow.events) {
    hash.Mix(event.content.index());
    hash.Mix(std::visit([](const auto& content) { return MarkOf(content); }, event.content));
  }
  return hash.Next();
}

bool IsDue(const FlowProgress& earlier, const FlowProgress& now) {
  return now.packets >= earlier.packets + kFewestNewPackets &&
         (now.packets >= NextDoubling(earlier) || now.age >= NextAge(earlier));
}

bool IsThinSample(const Flow& flow) {
  constexpr float kEnoughPackets = 10;
  return flow.sampling_rate > 1 &&
         static_cast<float>(FlowProgress::Of(flow).packets) < kEnoughPackets * flow.sampling_rate;
}

void Spread(FlowUpdate&& whole, const UpdateSink& sink) {
  if (IsThinSample(whole.flow)) return sink(std::move(whole));
  const FlowProgress end = FlowProgress::Of(whole.flow);
  const auto packets = static_cast<double>(end.packets);
  const auto age = static_cast<double>(std::max<int64_t>(end.age.count(), 1));
  while (IsDue(whole.earlier, end)) {
    const FlowProgress& earlier = whole.earlier;
    const double share =
        std::max(static_cast<double>(earlier.packets + kFewestNewPackets) / packets,
                 std::min(static_cast<double>(NextDoubling(earlier)) / packets,
                          static_cast<double>(NextAge(earlier).count()) / age));
    const FlowProgress next = {Microseconds(Part(end.age.count(), share)),
                               Part(end.packets, share)};
    if (next.packets >= end.packets || next.packets <= earlier.packets) break;
    FlowUpdate update = whole;
    update.is_last = false;
    update.flow.duration = next.age;
    for (FlowEnd* side : {&update.flow.originator, &update.flow.responder}) {
      if (side->packets == 0) continue;
      const uint64_t so_far = std::max<uint64_t>(Part(side->packets, share), 1);
      const double own_share = static_cast<double>(so_far) / static_cast<double>(side->packets);
      side->packets = so_far;
      side->ip_bytes = Part(side->ip_bytes, own_share);
      side->payload_bytes = Part(side->payload_bytes, own_share);
    }
    sink(std::move(update));
    whole.earlier = next;
  }
  sink(std::move(whole));
}

}  // namespace neuropulse
