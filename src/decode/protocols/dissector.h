#pragma once

#include <memory>
#include <vector>

#include "decode/packet.h"
#include "decode/protocols/dhcp.h"
#include "decode/protocols/quic.h"
#include "decode/protocols/reassembly.h"
#include "decode/protocols/stream_reader.h"
#include "net/flow_update.h"

namespace neuropulse {

// Finds the events in the payloads of flows, by their content and on any port.
class Dissector {
 public:
  // What it remembers of one flow. The dissector must outlive it.
  struct State {
    StreamReader stream;
    std::unique_ptr<QuicReader> quic;
  };

  // Gives `sink` an update of Origin::kEvent for what the packet completes, and the flow its
  // service and its server's name.
  void Add(const Packet& packet, bool from_originator, State& state, Flow& flow,
           const UpdateSink& sink);

 private:
  void ReadDatagram(const Packet& packet, bool from_originator, State& state, Flow& flow);

  ReassemblyPool pool_;
  DhcpReader dhcp_;
  std::vector<FoundEvent> found_;
};

}  // namespace neuropulse
