#include "decode/protocols/dissector.h"

#include <utility>

#include "decode/protocols/dns.h"
#include "net/names.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

// Those of DNS, mDNS and LLMNR, where a message counts even if it is cut off or has flaws.
bool IsDnsPort(uint16_t port) { return port == 53 || port == 5353 || port == 5355; }

}  // namespace

void Dissector::ReadDatagram(const Packet& packet, bool from_originator, State& state, Flow& flow) {
  const ByteSpan bytes = packet.payload;
  if (DhcpReader::IsDhcp(bytes)) {
    AddService("dhcp", flow);
    if (std::optional<DhcpEvent> lease = dhcp_.Read(bytes)) found_.push_back({std::move(*lease)});
  } else if (MayBeDns(bytes)) {
    DnsMessage dns = ReadDns(bytes);
    if (!dns.is_exact && !IsDnsPort(packet.source_port) && !IsDnsPort(packet.destination_port) &&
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
