// The input is payloads between two hosts. Each comes after a byte of flags, a signed step of its
// sequence number, and its length.
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <vector>

#include "decode/meter.h"
#include "decode/protocols/tls.h"
#include "incidents/party_names.h"
#include "names/name_join.h"
#include "outputs/report.h"

namespace {

namespace np = neuropulse;

enum Flag : uint8_t {
  kIsUdp = 1,
  kIsReply = 2,
  kHasSyn = 4,
  kIsCut = 8,
  kOnPort53 = 16,
  kIsFrames = 32
};

void Check(const np::Flow& flow) {
  bool is_json = nlohmann::json::accept(np::ToJson(flow));
  for (const np::Event& event : flow.events)
    is_json &= nlohmann::json::accept(np::ToJson(flow, event));
  if (!is_json) std::abort();
}

np::Packet PacketOf(uint8_t flags, uint32_t sequence, np::ByteSpan payload) {
  np::Packet packet{.source = {{1}},
                    .destination = {{2}},
                    .source_port = 40000,
                    .destination_port = static_cast<uint16_t>((flags & kOnPort53) != 0 ? 53 : 80),
                    .protocol = (flags & kIsUdp) != 0 ? np::kUdp : np::kTcp,
                    .payload_bytes = static_cast<uint32_t>(payload.size() + (flags & kIsCut)),
                    .payload = payload,
                    .flags = (flags & kHasSyn) != 0 ? np::kSyn : np::kAck,
                    .sequence = sequence};
  if ((flags & kIsReply) != 0) {
    std::swap(packet.source, packet.destination);
    std::swap(packet.source_port, packet.destination_port);
  }
  return packet;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  np::NameBudget budget(20'000);
  np::NameJoin names(budget);
  np::PartyNames party;
  np::Meter meter([&](np::FlowUpdate&& update) {
    if (update.origin == np::Origin::kEvent) return names.Add(std::move(update));
    names.Name(update);
    party.AddServer(update.flow, /*may_be_relayed=*/true);
    Check(update.flow);
  });
  // A fuzzer cannot seal a QUIC packet, so it also gives frames as they are once opened.
  np::ReassemblyPool pool;
  np::Reassembly handshake(pool);
  std::array<uint32_t, 2> sequences{};
  np::Microseconds time{};
  for (np::Cursor input({data, size}); !input.empty();) {
    const uint8_t flags = input.U8();
    uint32_t& sequence = sequences[(flags & kIsReply) != 0 ? 1 : 0];
    sequence += static_cast<int16_t>(input.U16());
    // A copy of its own lets the sanitizer see a read past the payload.
    const np::ByteSpan given = input.Sized(2);
    const std::vector<uint8_t> payload(given.begin(), given.end());
    if ((flags & kIsFrames) != 0) {
      np::AddCryptoFrames(payload, handshake);
      np::ReadHello(handshake.Whole(), /*is_quic=*/true);
      continue;
    }
    np::Packet packet = PacketOf(flags, sequence, payload);
    packet.time = time += std::chrono::milliseconds(20 + 600 * (flags >> 6));
    meter.Add(packet);
    sequence += packet.payload_bytes + ((flags & kHasSyn) != 0 ? 1 : 0);
  }
  meter.Flush();
  return 0;
}
