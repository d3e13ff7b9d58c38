// The flow tuples of Azure's virtual network flow logs, and of version 2 of its NSG flow logs.
#include <algorithm>

#include "base/fail.h"
#include "net/protocols.h"
#include "sources/logs/estimates.h"
#include "sources/logs/joined_records.h"
#include "sources/logs/line_parser.h"
#include "sources/logs/reporters.h"

namespace neuropulse {
namespace {
namespace azure_log {

enum Field : uint8_t {
  kTime,
  kSource,
  kDestination,
  kSourcePort,
  kDestinationPort,
  kProto,
  kDirection,
  kVerdict,  // D for denied. Otherwise A in an NSG log, and the step in the other.
  kNsgStep,  // The steps are B for begin, C for continue and E for end.
  kPacketsOut,
  kBytesOut,
  kPacketsBack,
  kBytesBack,
  kFields,
};

// A tuple counts what was sent since the flow's last one, and has the time of its own end.
std::optional<Flow> Read(LogRow& row) {
  if (row.Text(kProto) == "T") row.Set(kProto, "tcp");
  if (row.Text(kProto) == "U") row.Set(kProto, "udp");
  const Microseconds time = row.Time(kTime);
  Flow flow{.start = time,
            .originator = {row.Host(kSource), row.Port(kSourcePort), row.Count(kPacketsOut),
                           row.Count(kBytesOut)},
            .responder = {row.Host(kDestination), row.Port(kDestinationPort),
                          row.Count(kPacketsBack), row.Count(kBytesBack)},
            .protocol = row.Protocol(kProto)};
  const size_t step_field = row.Text(kVerdict) == "A" ? kNsgStep : kVerdict;
  const std::string_view step = row.Text(step_field);
  if (step != "B" && step != "C" && step != "E" && step != "D")
    row.Reject(step_field, "B, C, E or D");
  Reporters::Report* report = row.Memory<Reporters>().Admit(flow, row.Text(kDirection));
  if (report == nullptr) return std::nullopt;
  const bool has_counts = flow.originator.packets + flow.responder.packets > 0;
  const bool continues = report->is_open && (step == "C" || step == "E");
  if (step == "B" && time < report->end) return std::nullopt;  // Its counts came before it.
  report->is_open = step == "B" || step == "C";
  if (!has_counts && (step == "C" || (continues && !report->has_guessed_packet))) {
    if (!report->has_guessed_packet) report->end = time;
    return std::nullopt;
  }
  if (continues) flow.start = std::min(report->end, time);
  flow.duration = time - flow.start;
  report->end = time;
  // A flow had at least the packet that began it.
  FlowEnd& from = flow.originator;
  if (!has_counts) {
    from.packets = 1;
    from.ip_bytes = LeastHeaderBytes(flow);
  }
  report->has_guessed_packet = !has_counts;
  TakeIcmpForPing(flow, /*is_reply=*/false);
  if (step == "D" && flow.protocol == kTcp) flow.history = LettersOf(kSyn);
  if (step == "B" && !has_counts) flow.history += kCountsFollow;
  flow.history += kDirectionIsKnown;
  return flow;
}

const LogFormat& Format() {
  static const LogFormat format{.name = "Azure flow log",
                                .fields = {{"time stamp"},
                                           {"source IP"},
                                           {"destination IP"},
                                           {"source port"},
                                           {"destination port"},
                                           {"protocol"},
                                           {"flow direction"},
                                           {"flow state"},
                                           {"flow state"},
                                           {"packets sent"},
                                           {"bytes sent"},
                                           {"packets received"},
                                           {"bytes received"}},
                                .required = kFields,
                                .read = Read,
                                .is_one_way = true};
  return format;
}

class TupleParser : public LineParser {
 public:
  LogRow* Parse(std::string_view line) override {
    std::string_view tuple = line.substr(1, line.size() - 2);
    const size_t fields = std::ranges::count(tuple, ',') + 1;
    if (fields == kNsgStep)
      Fail("version 1 of Azure's NSG flow logs counts no packets; switch the log to version 2");
    if (fields < kFields) Fail("a flow tuple has {} fields, not {}", fields, size_t{kFields});
    for (size_t field = 0; field < kFields; ++field) row_.Set(field, TakeItem(tuple));
    return &row_;
  }

  std::string Complaint() const override { return ""; }

 private:
  LogRow row_{Format(), DecimalMark::kPoint};
};

}  // namespace azure_log
}  // namespace

std::unique_ptr<LineParser> MakeTupleParser() { return std::make_unique<azure_log::TupleParser>(); }

}  // namespace neuropulse
