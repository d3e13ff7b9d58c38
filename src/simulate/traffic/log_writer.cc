#include <fmt/compile.h>
#include <fmt/format.h>

#include <map>
#include <string>

#include "net/names.h"
#include "net/zeek_terms.h"
#include "outputs/report.h"
#include "simulate/traffic/writers.h"

namespace neuropulse::sim {
namespace {

// Zeek logs a flow when its timer runs out, so the rows are not in the order of their times.
Microseconds ExpiryOf(const Flow& flow) {
  using std::chrono::seconds;
  const Microseconds end = flow.start + flow.duration;
  if (flow.protocol != kTcp) return end + seconds(60);
  const bool is_open = flow.state == FlowState::kS1 || flow.state == FlowState::kOth;
  return end + seconds(is_open ? 300 : 5);
}

constexpr std::string_view kConnLogHeader =
    "#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t-\n#path\tconn\n"
    "#fields\tts\tuid\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tduration\t"
    "orig_bytes\tresp_bytes\tconn_state\thistory\torig_pkts\torig_ip_bytes\tresp_pkts\t"
    "resp_ip_bytes\tip_proto\tlabel\n"
    "#types\ttime\tstring\taddr\tport\taddr\tport\tenum\tinterval\tcount\tcount\tstring\t"
    "string\tcount\tcount\tcount\tcount\tcount\tstring\n";

std::string ConnLogRow(const LabelledFlow& labelled, size_t number) {
  const Flow& flow = labelled.flow;
  const FlowEnd& from = flow.originator;
  const FlowEnd& to = flow.responder;
  // Zeek sets these three only for a flow that lasted.
  const std::string sizes = flow.duration.count() > 0
                                ? fmt::format(FMT_COMPILE("{}\t{}\t{}"), SecondsText(flow.duration),
                                              from.payload_bytes, to.payload_bytes)
                                : "-\t-\t-";
  return fmt::format(
      FMT_COMPILE("{}\tCsim{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n"),
      SecondsText(flow.start), number, from.address.ToString(), from.port, to.address.ToString(),
      to.port, TransportName(flow.protocol), sizes, kStateNames[static_cast<size_t>(flow.state)],
      flow.history.empty() ? "-" : flow.history, from.packets, from.ip_bytes, to.packets,
      to.ip_bytes, flow.protocol, labelled.label);
}

std::string JsonRows(const LabelledFlow& labelled, size_t /*number*/) {
  constexpr std::string_view kRowEnd = "}\n";
  Flow flow = labelled.flow;
  std::string rows;
  for (const Event& event : flow.events) {
    NameBy(event, flow);
    rows += ToJson(flow, event);
  }
  rows += ToJson(flow);
  rows.insert(rows.size() - kRowEnd.size(), fmt::format(R"(,"label":"{}")", labelled.label));
  return rows;
}

class LogWriter : public FlowWriter {
 public:
  // Flows are numbered from 1.
  using Rows = std::string (*)(const LabelledFlow& labelled, size_t number);

  LogWriter(OutputFile& file, Rows rows) : file_(file), rows_(rows) {}

  void Add(const LabelledFlow& labelled) override {
    WriteUntil(labelled.flow.start);
    open_.emplace(ExpiryOf(labelled.flow), rows_(labelled, ++flows_));
  }

  void Finish() override { WriteUntil(Microseconds::max()); }

 private:
  void WriteUntil(Microseconds time) {
    for (; !open_.empty() && open_.begin()->first <= time; open_.erase(open_.begin()))
      file_.Write(open_.begin()->second);
  }

  OutputFile& file_;
  Rows rows_;
  std::multimap<Microseconds, std::string> open_;  // Rows, by when Zeek would write them.
  size_t flows_ = 0;
};

}  // namespace

std::unique_ptr<FlowWriter> MakeLogWriter(OutputFile& file) {
  file.Write(kConnLogHeader);
  return std::make_unique<LogWriter>(file, ConnLogRow);
}

std::unique_ptr<FlowWriter> MakeJsonWriter(OutputFile& file) {
  return std::make_unique<LogWriter>(file, JsonRows);
}

}  // namespace neuropulse::sim
