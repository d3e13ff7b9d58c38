#include <algorithm>
#include <cctype>

#include "net/protocols.h"
#include "sources/logs/log_row.h"

namespace neuropulse {
namespace {

enum ZeekField : uint8_t {
  kTs,
  kOrigHost,
  kOrigPort,
  kRespHost,
  kRespPort,
  kProto,
  kConnState,
  kDuration,
  kOrigBytes,
  kRespBytes,
  kOrigPackets,
  kRespPackets,
  kOrigIpBytes,
  kRespIpBytes,
  kHistory,
  kUid,
  kIpProto,
};

std::string Word(const LogRow& row, size_t field) {
  constexpr size_t kLongest = 256;
  const std::string_view text = row.Text(field);
  if (!std::ranges::all_of(text,
                           [](unsigned char c) { return std::isalnum(c) != 0 || c == '^'; })) {
    row.Reject(field, "made of letters and digits");
  }
  return std::string(text.substr(0, kLongest));
}

std::optional<Flow> ReadZeek(LogRow& row) {
  const auto* const state = std::ranges::find(kStateNames, row.Text(kConnState));
  if (state == kStateNames.end()) row.Reject(kConnState, "one of Zeek's");
  Flow flow{.start = row.Time(kTs),
            .duration = row.Duration(kDuration),
            .originator = {row.Host(kOrigHost), row.Port(kOrigPort), row.Count(kOrigPackets),
                           row.Count(kOrigIpBytes), row.Count(kOrigBytes)},
            .responder = {row.Host(kRespHost), row.Port(kRespPort), row.Count(kRespPackets),
                          row.Count(kRespIpBytes), row.Count(kRespBytes)},
            .protocol = row.Protocol(row.Has(kIpProto) ? kIpProto : kProto),
            .state = static_cast<FlowState>(state - kStateNames.begin()),
            .history = Word(row, kHistory),
            .uid = Word(row, kUid)};
  if (flow.protocol == kIcmp && !flow.originator.address.is_v4()) flow.protocol = kIcmp6;
  return flow;
}

}  // namespace

const LogFormat& ZeekFormat() {
  static const LogFormat format{.name = "Zeek conn.log",
                                .fields = {{"ts"},
                                           {"id.orig_h"},
                                           {"id.orig_p"},
                                           {"id.resp_h"},
                                           {"id.resp_p"},
                                           {"proto"},
                                           {"conn_state"},
                                           {"duration"},
                                           {"orig_bytes"},
                                           {"resp_bytes"},
                                           {"orig_pkts"},
                                           {"resp_pkts"},
                                           {"orig_ip_bytes"},
                                           {"resp_ip_bytes"},
                                           {"history"},
                                           {"uid"},
                                           {"ip_proto"},
                                           {"label"},
                                           {"detailedlabel", "detailed-label"}},
                                .required = kConnState + 1,
                                .read = ReadZeek,
                                .has_labels = true};
  return format;
}

}  // namespace neuropulse
