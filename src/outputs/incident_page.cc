#include <fmt/format.h>

#include "incidents/wording.h"
#include "io/text.h"
#include "net/protocols.h"
#include "outputs/incident_charts.h"
#include "outputs/incident_text.h"
#include "outputs/page.h"
#include "outputs/report.h"

namespace neuropulse {
namespace {

constexpr size_t kMostRasters = 500;

std::string Row(const Incident& incident, size_t number) {
  return fmt::format(
             R"(<tr class="{1}"><td><a href="#incident-{0}">{0}</a><td><a class="name" href="#incident-{0}">{2}</a><td class="party">{3}<td class="party">{4}<td data-key="{5}">{6})",
             number, HueOf(incident), Html(incident.class_name), Html(PartyText(incident.suspect)),
             Html(PartyText(incident.target)), incident.first.count(), TimeText(incident.first)) +
         NumberCell((incident.last - incident.first).count(),
                    SpanText(incident.last - incident.first)) +
         NumberCell(incident.flows, Count(incident.flows)) +
         NumberCell(incident.severity,
                    fmt::format("{}, {}", DirectionName(incident.direction), incident.severity)) +
         '\n';
}

std::string IncidentTable(const std::vector<Incident>& incidents) {
  std::string rows;
  for (size_t i = 0; i < incidents.size(); ++i) rows += Row(incidents[i], i + 1);
  return SortableTable(
      "incidents", 5,
      {"#", "Class", "Suspect", "Target", "First seen", "Lasted", "Flows", "Severity"}, rows);
}

std::string Samples(const std::vector<Flow>& flows) {
  if (flows.empty()) return "";
  std::string html =
      R"(<div class="wide"><table><tr><th>Sample flow<th>Start<th>State<th class="number">IP bytes sent<th class="number">Received<th>Zeek uid or Community ID)";
  for (const Flow& flow : flows) {
    html += fmt::format(R"(<tr><td>{}<td>{}<td>{}<td class="number">{}<td class="number">{}<td>{})",
                        Html(EndsText(flow)), TimeText(flow.start),
                        kStateNames[static_cast<size_t>(flow.state)],
                        SizeText(static_cast<double>(flow.originator.ip_bytes)),
                        SizeText(static_cast<double>(flow.responder.ip_bytes)),
                        Html(flow.uid.empty() ? CommunityId(flow) : flow.uid));
  }
  return html + "</table></div>";
}

std::string Section(const Incident& incident, size_t number) {
  std::string html = fmt::format(
      R"(<section id="incident-{0}" class="{1}"><h3>{0}. <span class="name">{2}</span> from {3} to {4}</h3><p class="soft">{5} to {6})",
      number, HueOf(incident), Html(incident.class_name), Html(PartyText(incident.suspect)),
      Html(PartyText(incident.target)), TimeText(incident.first), TimeText(incident.last));
  if (incident.matches.empty()) html += " &middot; confidence " + ConfidenceText(incident);
  if (!incident.technique.empty())
    html += fmt::format(" &middot; ATT&amp;CK {} {}", incident.technique_id, incident.technique);
  for (const std::string& list : HostLists(incident)) html += "<br>" + Html(list);
  html += R"(</p><div class="halves"><ul class="reasons">)";
  for (const std::string& reason : incident.reasons) html += "<li>" + Html(reason);
  html += "</ul>";
  if (number <= kMostRasters && !incident.spikes.empty()) {
    html += fmt::format(
        "<figure>{}<figcaption>Spikes for the flow or relation that is explained: neurons across, "
        "time steps "
        "down.</figcaption></figure>",
        RasterSvg(incident.spikes));
  }
  return html + "</div>" + Samples(incident.samples) + "</section>\n";
}

}  // namespace

std::string ToHtml(const Findings& findings, const std::vector<std::string>& files) {
  std::string body =
      fmt::format("{}<p id=\"overview\">{}</p>\n", FileLine(files), Html(Overview(findings)));
  if (!findings.incidents.empty()) {
    body += fmt::format(
        "<h2>Timeline (UTC)</h2>\n<div "
        "class=\"wide\">{}</div>\n<h2>Incidents</h2>\n{}<h2>Reasons</h2>\n",
        TimelineSvg(findings), IncidentTable(findings.incidents));
  }
  for (size_t i = 0; i < findings.incidents.size(); ++i)
    body += Section(findings.incidents[i], i + 1);
  return Page("NeuroPulse incident report", body);
}

}  // namespace neuropulse
