// The input is a log, a capture, a table or a list of indicators, compressed or not. Each of its
// flows is taken for an alert.
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "features/features.h"
#include "incidents/incident_state.h"
#include "io/line_reader.h"
#include "net/names.h"
#include "outputs/report.h"
#include "pipeline/pipeline.h"
#include "sources/logs/log_parser.h"
#include "tables/table_sequence.h"

namespace {

namespace np = neuropulse;

void Check(const np::FlowUpdate& update, std::span<const float> record) {
  if (update.is_last) NP_ASSERT(nlohmann::json::accept(np::ToJson(update.flow)));
  for (const float value : record) NP_ASSERT(!std::isinf(value));
}

void ReadAndReport(const np::Input& input) {
  const std::vector<std::string> classes = {"benign"};
  np::FlowLabels labels(classes, "");
  const np::HomeNetworks home;
  np::IncidentState state;
  np::Pipeline pipeline({.memory = 1, .on_record = [&](const np::Finding& finding, auto record) {
                           Check(finding.update, record);
                           state.AddAlert(finding, np::Scope::kChannel);
                         }});
  pipeline.Read(pipeline.Open("", np::Pipeline::kAsPushed), input, {.labels = &labels});
  if (state.alerts == 0) return;
  const np::Incident incident = state.Summary(home);
  const np::Findings findings{
      .incidents = {incident}, .flows = 1, .first = incident.first, .last = incident.last};
  NP_ASSERT(nlohmann::json::accept(np::ToEve(incident)));
  NP_ASSERT(np::ToText(findings).find('\x1B') == std::string::npos);
  NP_ASSERT(np::ToHtml(findings, input.files).find("<img") == std::string::npos);
}

void CheckNames(const np::Flow& flow) {
  NP_ASSERT(np::AsciiText(flow.service) == flow.service);
  NP_ASSERT(np::AsciiText(flow.server_name) == flow.server_name);
  for (const np::Event& event : flow.events)
    NP_ASSERT(nlohmann::json::accept(np::ToJson(flow, event)));
}

// No input here has a line over 1 MiB, so this gives the parser small pieces instead.
void ReadInPieces(const np::Input& input) {
  constexpr size_t kPieceBytes = 61;
  np::LineReader lines(input.files[0]);
  np::LogParser parser;
  for (std::string_view line; lines.Next(line);) {
    while (!line.empty()) {
      const std::string_view piece = line.substr(0, kPieceBytes);
      try {
        if (const auto flow = parser.Parse(piece, piece.size() < line.size())) CheckNames(*flow);
      } catch (const np::Error& error) {
        NP_ASSERT(*error.what() != '\0');
      }
      line.remove_prefix(piece.size() - parser.rest().size());
    }
  }
}

void ReadEvents(const np::Input& input) { np::ReadFlows(input, CheckNames); }

void ReadTable(const np::Input& input) {
  np::TableSequence tables(input, {}, [](const np::Table& /*table*/) {});
  while (np::Table* table = tables.Next()) {
    for (size_t column = 0; column < table->header().columns.size(); ++column) table->Read(column);
  }
}

void ReadIntel(const np::Input& input) {
  const np::IntelLists lists(input.files);
  NP_ASSERT(lists.table() != nullptr);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const int file = memfd_create("input", 0);
  NP_ASSERT(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
  for (const auto read : {ReadAndReport, ReadEvents, ReadInPieces, ReadTable, ReadIntel}) {
    try {
      read({.files = {fmt::format("/proc/self/fd/{}", file)}});
    } catch (const np::Error&) {
      continue;  // A refusal is a right answer.
    }
  }
  return 0;
}
