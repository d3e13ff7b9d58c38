#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/joined_records.h"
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
  kDirection,
};

// Without that column, the state and the arrow still tell which ends spoke, and which sent data.
uint64_t SourceBytes(LogRow& row) {
  const uint64_t bytes = row.Count(kBytes);
  if (row.Has(kSourceBytes)) return std::min(row.Count(kSourceBytes), bytes);
  const std::string_view state = row.Text(kState);
  const std::string_view arrow = row.Text(kDirection);
  if (state.starts_with('_') || state == "RSP") return 0;
  // For TCP, the arrow only says who began.
  const bool has_no_reply =
      row.Protocol(kProto) != kTcp && state != "CON" && arrow.find('<') == std::string_view::npos;
  const uint64_t packets = row.Count(kPackets);
  if (has_no_reply || packets < 2 || state.ends_with('_') || state == "REQ" || state == "INT")
    return bytes;
  constexpr uint64_t kBareFrame = 66;
  const uint64_t data = bytes / packets > kBareFrame ? bytes - kBareFrame * packets : 0;
  const size_t split = state.find('_');
  const bool source_pushed = state.substr(0, split).find('P') != std::string_view::npos;
  const bool target_pushed = state.substr(split + 1).find('P') != std::string_view::npos;
  // An echo is as large as its request, and other replies tend to be larger.
  const uint64_t usual = IsIcmp(row.Protocol(kProto)) ? data / 2 : data / 4;
  const uint64_t own_data = source_pushed == target_pushed ? usual : data * uint64_t{source_pushed};
  return (bytes - data) / 2 + own_data;
}

// Without that column, each end is taken to send packets by the root of its bytes: the side with
// few bytes sends small acknowledgements.
uint64_t SourcePackets(LogRow& row, uint64_t packets, uint64_t sent, uint64_t received) {
  if (row.Has(kSourcePackets)) return std::min(row.Count(kSourcePackets), packets);
  if (sent == 0 || received == 0 || packets < 2) return sent > 0 ? packets : 0;
  const double share =
      1 / (1 + std::sqrt(static_cast<double>(received) / static_cast<double>(sent)));
  return std::clamp<uint64_t>(std::llround(share * static_cast<double>(packets)), 1, packets - 1);
}

// The flags that one of Argus's words for a TCP state suggests. A word holds for one row, and does
// not say whether the row begins its connection.
std::string_view FlagsOfWord(std::string_view word, const Flow& flow) {
  const uint64_t sent = flow.originator.packets;
  const uint64_t received = flow.responder.packets;
  if (word == "REQ" || word == "INT") return "S/SA";
  if (word == "ACC") return "s/SA";
  if (word == "FIN" || word == "CLO") {
    if (received == 0) return "F/";
    return sent >= 2 && received >= 2 ? "sPAF/sPAF" : "AF/AF";
  }
  if (word != "RST") return sent > 0 && received > 0 ? "sPA/sPA" : "PA/sPA";
  if (sent == 0 || received == 0) return sent > 1 ? "sR/" : "R/R";
  if (CarriesData(flow.originator) || CarriesData(flow.responder)) return "sPAR/sPA";
  return sent > received ? "sR/sA" : "s/AR";
}

// A state is each end's flags, as in FSPA_FSPA, or else a word that sums them up.
std::string RecordLetters(const LogRow& row, const Flow& flow) {
  if (flow.protocol != kTcp) return {kDirectionIsKnown};
  const std::string_view state = row.Text(kState);
  const size_t split = state.find('_');
  std::string letters = split == std::string_view::npos
                            ? std::string(FlagsOfWord(state, flow))
                            : LettersOf(FlagsOf(state.substr(0, split))) + kReplyFlagsFollow +
                                  LettersOf(FlagsOf(state.substr(split)));
  // Argus puts a question mark in the arrow if it missed the handshake.
  if (row.Text(kDirection).find('?') != std::string_view::npos) std::erase(letters, kSynIfFirst);
  return letters + kDirectionIsKnown;
}

// A row is a status report on a flow, so it is a record for Pairing.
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
  row.Require({kDuration, kPackets, kBytes});
  const uint64_t packets = row.Count(kPackets);
  const uint64_t sent = SourceBytes(row);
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
  flow.history = RecordLetters(row, flow);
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
                                           {"Dir"},
                                           {"Label"},
                                           {"DetailedLabel"}},
                                .required = kBytes + 1,
                                .read = ReadArgus,
                                .is_one_way = true,
                                .has_labels = true};
  return format;
}

}  // namespace neuropulse
