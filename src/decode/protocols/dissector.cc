#include "decode/protocols/dissector.h"

#include <utility>

#include "decode/protocols/dns.h"
#include "net/names.h"
#include "net/protocols.h"

namespace neuropulse {

void Dissector::ReadDatagram(const Packet& packet, bool from_originator, State& state, Flow& flow) {
  constexpr uint16_t kDhcpPort = 67;
  constexpr uint16_t kMdnsPort = 5353;
  const auto has_port = [&](uint16_t port) {
    return packet.source_port == port || packet.destination_port == port;
  };
  const ByteSpan bytes = packet.payload;
  if (DhcpReader::IsDhcp(bytes)) {
    AddService("dhcp", flow);
    // A datagram to any other port sets no host's address.
    if (!has_port(kDhcpPort)) return;
    if (std::optional<DhcpEvent> lease = dhcp_.Read(bytes)) found_.push_back({std::move(*lease)});
  } else if (MayBeDns(bytes)) {
    DnsMessage dns = ReadDns(bytes, has_port(kMdnsPort));
    // On the ports of DNS, mDNS and LLMNR, a message counts even if it is cut off or has flaws.
    if (!dns.is_exact && !has_port(53) && !has_port(kMdnsPort) && !has_port(5355) &&
        flow.service != "dns")
      return;
    for (DnsEvent& lookup : dns.lookups) found_.push_back({std::move(lookup), !dns.is_response});
  } else if (QuicReader::StartsWithInitial(bytes)) {
    AddService("quic", flow);
    if (!state.quic) state.quic = std::make_unique<QuicReader>(pool_);
    if (std::optional<TlsEvent> hello = state.quic->Read(bytes, from_originator))
      found_.push_back({std::move(*hello)});
  }
}

void Dissector::Add(const Packet& packet, bool from_originator, State& state, Flow& flow,
                    const UpdateSink& sink) {
  if (packet.protocol == kTcp) state.stream.Add(packet, from_originator, pool_, found_);
  if (packet.protocol == kUdp) ReadDatagram(packet, from_originator, state, flow);
  if (found_.empty()) return;
  FlowUpdate update{.flow = {}, .origin = Origin::kEvent};
  Flow& carrier = update.flow;
  carrier.start = packet.time;
  carrier.protocol = packet.protocol;
  carrier.originator = {packet.source, packet.source_port};
  carrier.responder = {packet.destination, packet.destination_port};
  if (!found_.front().is_from_client) std::swap(carrier.originator, carrier.responder);
  for (FoundEvent& found : found_)
    NameBy(carrier.events.emplace_back(Event{packet.time, std::move(found.content)}), flow);
  found_.clear();
  sink(std::move(update));
}

}  // namespace neuropulse
