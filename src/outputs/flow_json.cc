#include <fmt/compile.h>
#include <fmt/format.h>

#include "net/zeek_terms.h"
#include "outputs/report.h"

namespace neuropulse {

// The readers let only letters, digits and ^ into a uid or a history, so nothing needs an escape.
std::string ToJson(const Flow& flow) {
  const FlowEnd& from = flow.originator;
  const FlowEnd& to = flow.responder;
  fmt::memory_buffer line;
  const auto out = fmt::appender(line);
  fmt::format_to(out, FMT_COMPILE(R"({{"ts":{},)"), SecondsText(flow.start));
  if (!flow.uid.empty()) fmt::format_to(out, FMT_COMPILE(R"("uid":"{}",)"), flow.uid);
  fmt::format_to(
      out,
      FMT_COMPILE(
          R"("id.orig_h":"{}","id.orig_p":{},"id.resp_h":"{}","id.resp_p":{},"proto":"{}",)"),
      from.address.ToString(), from.port, to.address.ToString(), to.port,
      TransportName(flow.protocol));
  fmt::format_to(out,
                 FMT_COMPILE(R"("duration":{},"orig_bytes":{},"resp_bytes":{},"conn_state":"{}",)"),
                 SecondsText(flow.duration), from.payload_bytes, to.payload_bytes,
                 kStateNames[static_cast<size_t>(flow.state)]);
  if (!flow.history.empty()) fmt::format_to(out, FMT_COMPILE(R"("history":"{}",)"), flow.history);
  fmt::format_to(
      out, FMT_COMPILE(R"("orig_pkts":{},"orig_ip_bytes":{},"resp_pkts":{},"resp_ip_bytes":{})"),
      from.packets, from.ip_bytes, to.packets, to.ip_bytes);
  if (flow.protocol != kUnnamedProtocol) {
    fmt::format_to(out, FMT_COMPILE(R"(,"ip_proto":{},"community_id":"{}")"), flow.protocol,
                   CommunityId(flow));
  }
  return fmt::to_string(line) + "}\n";
}

}  // namespace neuropulse
