#include "binding.h"
#include "incidents/wording.h"

namespace neuropulse::python {
namespace {

nb::dict ToRecord(const Incident& incident) {
  nb::dict record;
  record["id"] = incident.id;
  record["class"] = incident.class_name;
  record["direction"] = DirectionName(incident.direction);
  record["severity"] = incident.severity;
  record["suspect"] = incident.suspect.address.ToString();
  record["suspects"] = incident.suspect.hosts;
  record["suspect_name"] = incident.suspect.name;
  record["target"] = incident.target.address.ToString();
  record["targets"] = incident.target.hosts;
  record["target_name"] = incident.target.name;
  record["target_names"] = incident.target.names;
  record["is_relayed"] = incident.target.relay_port.has_value();
  record["first_seen"] = incident.first.count();
  record["last_seen"] = incident.last.count();
  record["ip_proto"] = incident.protocol;
  record["port"] = incident.port;
  record["ports"] = incident.ports;
  record["flows"] = incident.flows;
  record["failed_flows"] = incident.failed_flows;
  record["packets"] = incident.packets;
  record["ip_bytes"] = incident.ip_bytes;
  record["confidence"] = incident.confidence;
  record["score"] = incident.score;
  record["technique_id"] = incident.technique_id;
  record["technique"] = incident.technique;
  record["reasons"] = incident.reasons;
  return record;
}

// The incidents, and if asked, a line of JSON and a verdict for each flow.
nb::tuple Find(const Model& model, const Source& source, const std::vector<std::string>& allow,
               const std::vector<std::string>& home, std::optional<size_t> memory,
               const std::string& state, bool with_flows, EngineKind engine, size_t threads) {
  std::vector<std::string> lines;
  std::vector<Verdict> verdicts;
  IncidentOptions options;
  for (const std::string& rule : allow) options.allow.Add(rule, "allow");
  for (const std::string& text : home) options.home.push_back(Subnet::Parse(text, "home"));
  options.memory = memory.value_or(options.memory);
  options.store.folder = state;
  if (with_flows) {
    options.on_flow = [&](const Flow& flow, const Verdict& verdict) {
      lines.push_back(ToJson(flow));
      verdicts.push_back(verdict);
    };
  }
  const Findings findings = Call(source, [&](const Input& input, const ProgressCallback& progress) {
    options.run = {threads, progress, engine};
    options.store.warn = input.warn;
    return FindIncidents(model, input, options);
  });
  if (findings.failure) std::rethrow_exception(findings.failure);
  nb::list incidents;
  for (const Incident& incident : findings.incidents) incidents.append(ToRecord(incident));
  return nb::make_tuple(incidents, lines, ToNumpy(std::span<const Verdict>(verdicts)));
}

std::vector<std::string> FlowLines(const Source& source, bool with_events) {
  std::vector<std::string> lines;
  RunWork(source, [&](const Input& input, const ProgressCallback& progress) {
    const auto add = [&](const Flow& flow) {
      for (const Event& event : flow.events) {
        if (with_events) lines.push_back(ToJson(flow, event));
      }
      lines.push_back(ToJson(flow));
    };
    ReadFlows(input, add, progress);
  });
  return lines;
}

}  // namespace

void BindTraffic(nb::module_& module) {
  module.def("find_incidents", Find, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("site_model", SiteModel);
  module.def("flows", FlowLines);
}

}  // namespace neuropulse::python
