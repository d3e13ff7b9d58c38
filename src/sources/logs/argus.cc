#include <algorithm>
#include <array>
#include <cmath>

#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/log_row.h"

namespace neuropulse {
namespace {

enum ArgusField : uint8_t {
  kStart,
  kDuration,
  kProto,
  kSource,
  kSourcePort,
  kDestination,
  kDestinationPort,
  kState,
  kPackets,
  kBytes,
  kSourceBytes,
  kSourcePackets,
};

// Without that column, each end is taken to send packets by the root of its bytes: the side with
// few bytes sends small acknowledgements.
uint64_t SourcePackets(LogRow& row, uint64_t packets, uint64_t sent, uint64_t received) {
  if (row.Has(kSourcePackets)) return std::min(row.Count(kSourcePackets), packets);
  if (sent == 0 || received == 0 || packets < 2) return sent > 0 ? packets : 0;
  const double share =
      1 / (1 + std::sqrt(static_cast<double>(received) / static_cast<double>(sent)));
  return std::clamp<uint64_t>(std::llround(share * static_cast<double>(packets)), 1, packets - 1);
}

// A state is each end's flags, as in FSPA_FSPA, or else a word that sums them up.
std::string_view FlagLetters(std::string_view state, const Flow& flow) {
  const bool answered = flow.responder.packets > 0;
  if (state.find('_') != std::string_view::npos) return state;
  if (state == "REQ" || state == "INT") return "S_";
  if (state == "ACC") return "S_SA";
  if (state == "FIN" || state == "CLO") return answered ? "FSPA_FSPA" : "F_";
  if (state == "RST" && !answered) return "SR_";
  if (state == "RST" && (CarriesData(flow.originator) || CarriesData(flow.responder)))
    return "SRPA_SPA";
  if (state == "RST") return flow.originator.packets > flow.responder.packets ? "SR_SA" : "S_RA";
  return answered ? "PA_PA" : "PA_";
}

std::optional<Flow> ReadArgus(LogRow& row) {
  constexpr std::array<std::string_view, 7> kNotIp = {"man",     "arp",  "rarp", "llc",
                                                      "ipx/spx", "lldp", "loop"};
  // Other protocols of the link layer show MAC addresses.
  const bool has_mac = row.Text(kSource).size() == 17 &&
                       std::ranges::count(row.Text(kSource), ':') == 5 &&
                       !Address::Parse(row.Text(kSource));
  // `ra -nn` gives their EtherType for a protocol.
  const bool has_ether_type =
      row.Text(kProto).size() > 3 &&
      std::ranges::all_of(row.Text(kProto), [](char c) { return c >= '0' && c <= '9'; });
  if (has_mac || has_ether_type || std::ranges::count(kNotIp, row.Text(kProto)) > 0)
    return std::nullopt;
  const uint64_t packets = row.Count(kPackets);
  const uint64_t sent = std::min(row.Count(kSourceBytes), row.Count(kBytes));
  const uint64_t received = row.Count(kBytes) - sent;
  const uint64_t source_packets = SourcePackets(row, packets, sent, received);
  Flow flow{.start = row.Time(kStart),
            .duration = row.Duration(kDuration),
            .originator = {row.Host(kSource), 0, source_packets, sent},
            .responder = {row.Host(kDestination), 0, packets - source_packets, received},
            .protocol = row.Protocol(kProto)};
  if (HasPorts(flow.protocol)) {
    flow.originator.port = row.Port(kSourcePort);
    flow.responder.port = row.Port(kDestinationPort);
  } else if (IsIcmp(flow.protocol)) {
    // Four digits hold the code and then the type. A shorter form has the code as the other port.
    const uint16_t both = row.Port(kSourcePort);
    SetIcmp(flow, both & 0xFF,
            row.Text(kSourcePort).size() == 6 ? both >> 8 : row.Port(kDestinationPort));
  }
  RemoveLinkHeaders(flow);
  EstimatePayload(flow);
  const std::string_view letters = FlagLetters(row.Text(kState), flow);
  EstimateState(flow, FlagsOf(letters.substr(0, letters.find('_'))),
                FlagsOf(letters.substr(letters.find('_'))));
  return flow;
}

}  // namespace

const LogFormat& ArgusFormat() {
  static const LogFormat format{.name = "Argus",
                                .advice =
                                    "; export it with: ra -n -u -c , -L0 -s stime dur proto saddr "
                                    "sport daddr dport state pkts bytes sbytes spkts",
                                .fields = {{"StartTime"},
                                           {"Dur"},
                                           {"Proto"},
                                           {"SrcAddr"},
                                           {"Sport"},
                                           {"DstAddr"},
                                           {"Dport"},
                                           {"State"},
                                           {"TotPkts"},
                                           {"TotBytes"},
                                           {"SrcBytes"},
                                           {"SrcPkts"},
                                           {"Label"},
                                           {"DetailedLabel"}},
                                .required = kSourceBytes + 1,
                                .read = ReadArgus,
                                .has_labels = true};
  return format;
}

}  // namespace neuropulse
