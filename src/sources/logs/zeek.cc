#include "sources/logs/zeek.h"

#include <algorithm>

#include "base/fail.h"
#include "net/names.h"
#include "net/protocols.h"
#include "sources/logs/estimates.h"

namespace neuropulse {
namespace {

namespace conn_log {

enum Field : uint8_t {
  kProto = kZeekKeyFields,
  kState,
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
  kService,
  kNanoseconds,
  kServerName,  // From here on, they are those that `flows` adds.
  kIsProxied,
  kMessageTimes,
  kMessageBytes,
};

std::string Word(const LogRow& row, size_t field) {
  constexpr size_t kLongest = 256;
  const std::string_view text = row.Text(field);
  const auto fits = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '^';
  };
  if (!std::ranges::all_of(text, fits)) row.Reject(field, "made of letters and digits");
  return std::string(text.substr(0, kLongest));
}

// Zeek counts no payload in a flow without a duration, and Filebeat's pipeline drops the counts.
void FillInPayload(Flow& flow) {
  EstimatePayload(flow);
  if (flow.protocol != kTcp) return;
  for (const auto& [end, letter] : {std::pair(&flow.originator, 'D'), {&flow.responder, 'd'}}) {
    const bool has_data =
        flow.history.empty() ? CarriesData(*end) : flow.history.find(letter) != std::string::npos;
    end->payload_bytes = has_data ? std::max<uint64_t>(end->payload_bytes, 1) : 0;
  }
}

void ReadMessages(LogRow& row, Flow& flow) {
  constexpr size_t kMostMessages = 32;
  std::string_view times = row.Text(kMessageTimes);
  std::string_view sizes = row.Text(kMessageBytes);
  while (!times.empty() && !sizes.empty()) {
    row.Set(kMessageTimes, TakeItem(times));
    row.Set(kMessageBytes, TakeItem(sizes));
    const auto time = std::chrono::round<std::chrono::milliseconds>(row.Duration(kMessageTimes));
    if (flow.messages.size() == kMostMessages) flow.messages.erase(flow.messages.begin());
    flow.messages.push_back({static_cast<uint32_t>(std::min<int64_t>(time.count(), UINT32_MAX)),
                             static_cast<uint32_t>(row.Count(kMessageBytes, UINT32_MAX))});
  }
  if (times.empty() != sizes.empty()) Fail("it has not as many message_times as message_bytes");
}

std::optional<Flow> Read(LogRow& row) {
  const auto* const state = std::ranges::find(kStateNames, row.Text(kState));
  if (state == kStateNames.end()) row.Reject(kState, "one of Zeek's");
  std::optional<Flow> result = ReadZeekKey(row);
  Flow& flow = *result;
  flow.duration = row.Has(kNanoseconds) && !row.Has(kDuration)
                      ? Microseconds(row.Count(kNanoseconds) / 1000)
                      : row.Duration(kDuration);
  flow.originator.packets = row.Count(kOrigPackets);
  flow.originator.ip_bytes = row.Count(kOrigIpBytes);
  flow.originator.payload_bytes = row.Count(kOrigBytes);
  flow.responder.packets = row.Count(kRespPackets);
  flow.responder.ip_bytes = row.Count(kRespIpBytes);
  flow.responder.payload_bytes = row.Count(kRespBytes);
  flow.protocol = row.Protocol(row.Has(kIpProto) ? kIpProto : kProto);
  if (HasPorts(flow.protocol)) row.Require({kZeekOrigPort, kZeekRespPort});
  flow.state = static_cast<FlowState>(state - kStateNames.begin());
  flow.history = Word(row, kHistory);
  flow.uid = Word(row, kUid);
  if (flow.protocol == kIcmp && !flow.originator.address.is_v4()) flow.protocol = kIcmp6;
  if (!row.Has(kOrigBytes) && !row.Has(kRespBytes)) FillInPayload(flow);
  if (row.Has(kService)) flow.service = AsciiText(row.Text(kService));
  if (row.Has(kServerName)) flow.server_name = HostName(row.Text(kServerName));
  flow.is_proxied = row.IsTrue(kIsProxied);
  ReadMessages(row, flow);
  return result;
}

LogFormat Format() {
  return WithZeekKey({.name = "Zeek conn.log",
                      .fields = {{"proto"},         {"conn_state"},
                                 {"duration"},      {"orig_bytes"},
                                 {"resp_bytes"},    {"orig_pkts"},
                                 {"resp_pkts"},     {"orig_ip_bytes"},
                                 {"resp_ip_bytes"}, {"history"},
                                 {"uid"},           {"ip_proto"},
                                 {"service"},       {"event.duration"},
                                 {"server_name"},   {"is_proxied"},
                                 {"message_times"}, {"message_bytes"},
                                 {"label"},         {"detailedlabel", "detailed-label"}},
                      .required = kState + 1,
                      .read = Read,
                      .has_labels = true,
                      .zeek_path = "conn",
                      .json_names = {{kZeekOrigPort, "zeek.connection.icmp.type"},
                                     {kZeekRespPort, "zeek.connection.icmp.code"},
                                     {kProto, "network.transport"},
                                     {kState, "zeek.connection.state"},
                                     {kDuration, "temp.duration"},
                                     {kOrigPackets, "source.packets"},
                                     {kRespPackets, "destination.packets"},
                                     {kOrigIpBytes, "source.bytes"},
                                     {kRespIpBytes, "destination.bytes"},
                                     {kUid, "zeek.session_id"},
                                     {kService, "network.protocol"},
                                     {kService, "network.application"}}});
}

}  // namespace conn_log
}  // namespace

LogFormat WithZeekKey(LogFormat format) {
  format.fields.insert(format.fields.begin(),
                       {{"ts"}, {"id.orig_h"}, {"id.orig_p"}, {"id.resp_h"}, {"id.resp_p"}});
  format.json_names.insert(format.json_names.end(), {{kZeekTs, "@timestamp"},
                                                     {kZeekOrigHost, "source.ip"},
                                                     {kZeekOrigHost, "source.address"},
                                                     {kZeekOrigPort, "source.port"},
                                                     {kZeekRespHost, "destination.ip"},
                                                     {kZeekRespHost, "destination.address"},
                                                     {kZeekRespPort, "destination.port"}});
  return format;
}

Flow ReadZeekKey(LogRow& row) {
  return {.start = row.Time(kZeekTs),
          .originator = {row.Host(kZeekOrigHost), row.Port(kZeekOrigPort)},
          .responder = {row.Host(kZeekRespHost), row.Port(kZeekRespPort)}};
}

const LogFormat& ZeekFormat() {
  static const LogFormat format = conn_log::Format();
  return format;
}

}  // namespace neuropulse
