#include "outputs/incident_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "incidents/wording.h"
#include "net/endpoint.h"
#include "net/protocols.h"
#include "outputs/report.h"
#include "outputs/text_table.h"

namespace neuropulse {
namespace {

std::string Details(const Incident& incident, size_t number) {
  std::string text =
      fmt::format("\n{}. {}: {} > {}\n   {} to {}, {}, severity {}", number,
                  Printable(incident.class_name), Printable(PartyText(incident.suspect)),
                  Printable(PartyText(incident.target)), TimeText(incident.first),
                  TimeText(incident.last), DirectionName(incident.direction), incident.severity);
  if (incident.matches.empty()) text += ", confidence " + ConfidenceText(incident);
  if (!incident.technique.empty())
    text += fmt::format(", ATT&CK {} {}", incident.technique_id, incident.technique);
  for (const std::string& reason : incident.reasons) text += "\n   - " + Printable(reason);
  for (const std::string& list : HostLists(incident)) text += "\n   " + Printable(list);
  if (incident.samples.empty()) return text + '\n';
  const Flow& sample = incident.samples.front();
  return text + fmt::format("\n   Sample: {} at {}, {}\n", EndsText(sample),
                            TimeText(sample.start).substr(11),
                            sample.uid.empty() ? CommunityId(sample) : sample.uid);
}

}  // namespace

std::string Overview(const Findings& findings) {
  std::string text = "Flows: " + Count(findings.flows);
  if (findings.flows > 0)
    text += fmt::format(", from {} to {} UTC", TimeText(findings.first), TimeText(findings.last));
  text += '.';
  if (!findings.incidents.empty()) {
    text += fmt::format(" Incidents: {}.", Count(findings.incidents.size()));
  } else if (!findings.failure) {
    text += " No incidents.";
  }
  if (findings.allowed_flows > 0)
    text += fmt::format(" The allow-list silenced {}.", Counted(findings.allowed_flows, "flow"));
  if (findings.one_way_flows > 0)
    text += fmt::format(" Only one direction of the traffic was visible for {}.",
                        Counted(findings.one_way_flows, "flow"));
  if (findings.skipped_inputs > 0)
    text += fmt::format(" Flows or packets that an earlier run has read were skipped: {}.",
                        Count(findings.skipped_inputs));
  if (findings.dropped_incidents > 0)
    text += fmt::format(" The least severe {} are left out.", Count(findings.dropped_incidents));
  if (findings.failure) return text + " An error ended the reading early.";
  if (findings.incidents.empty() && findings.flows > 0)
    text += " To see what came closest, run neuropulse hunt on the same input.";
  return text;
}

std::vector<std::string> HostLists(const Incident& incident) {
  std::vector<std::string> lists;
  for (const auto& [title, party] :
       {std::pair{"Suspects: ", &incident.suspect}, {"Targets: ", &incident.target}}) {
    if (party->hosts == 1 || party->hosts != party->named.size()) continue;
    std::string list;
    for (const Address& host : party->named)
      list += (list.empty() ? title : ", ") + host.ToString();
    lists.push_back(list);
  }
  if (incident.target.names.size() > 1)
    lists.push_back(fmt::format("Names: {}", fmt::join(incident.target.names, ", ")));
  return lists;
}

std::string ConfidenceText(const Incident& incident) {
  return fmt::format("{:.1f}%", std::min(99.9, std::floor(1000 * incident.confidence) / 10));
}

std::string EndsText(const Flow& flow) {
  const std::string from = HasPorts(flow.protocol)
                               ? EndpointText(flow.originator.address, flow.originator.port)
                               : flow.originator.address.ToString();
  return fmt::format(
      "{} > {} {}", from, flow.responder.address.ToString(),
      ServiceText(flow.protocol, (IsIcmp(flow.protocol) ? flow.originator : flow.responder).port));
}

std::string ToText(const Findings& findings) {
  constexpr size_t kLongestName = 32;  // The details have all of it.
  std::vector<TextRow> rows = {
      {"", "class", "suspect", "target", "direction", "first seen", "lasted", "flows"}};
  std::string details;
  for (const Incident& incident : findings.incidents) {
    details += Details(incident, rows.size());
    rows.push_back({Count(rows.size()), incident.class_name,
                    PartyText(incident.suspect, kLongestName),
                    PartyText(incident.target, kLongestName),
                    std::string(DirectionName(incident.direction)), TimeText(incident.first),
                    SpanText(incident.last - incident.first), Count(incident.flows)});
  }
  return Overview(findings) + '\n' +
         (findings.incidents.size() > 1 ? '\n' + TextTable(rows, 6) : "") + details;
}

}  // namespace neuropulse
