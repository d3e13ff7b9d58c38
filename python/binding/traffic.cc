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
  nb::list matches;
  for (const IntelMatch& match : incident.matches) {
    nb::dict one;
    one["list"] = Printable(match.list);
    one["line"] = match.line;
    one["entry"] = match.entry;
    one["note"] = match.note;
    matches.append(one);
  }
  record["matches"] = matches;
  return record;
}

std::vector<Subnet> HomeOf(const std::vector<std::string>& texts) {
  std::vector<Subnet> home;
  home.reserve(texts.size());
  for (const std::string& text : texts) home.push_back(Subnet::Parse(text, "home"));
  return home;
}

// The incidents, and if asked, a line of JSON and a verdict for each flow.
nb::tuple Find(const Model& model, const Source& source, const std::vector<std::string>& allow,
               const std::vector<std::filesystem::path>& intel,
               const std::vector<std::string>& home, std::optional<size_t> memory,
               const std::string& state, bool with_flows, EngineKind engine, size_t threads) {
  std::vector<std::string> lines;
  std::vector<Verdict> verdicts;
  IncidentOptions options;
  for (const std::string& rule : allow) options.allow.Add(rule, "allow");
  options.home = HomeOf(home);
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
    options.intel = IntelLists({intel.begin(), intel.end()}, input.warn);
    return FindIncidents(model, input, options);
  });
  if (findings.failure) std::rethrow_exception(findings.failure);
  nb::list incidents;
  for (const Incident& incident : findings.incidents) incidents.append(ToRecord(incident));
  return nb::make_tuple(incidents, lines, ToNumpy(std::span<const Verdict>(verdicts)));
}

std::vector<std::string> RelationLines(const Source& source, const std::optional<Model>& model,
                                       const std::vector<std::string>& home,
                                       std::optional<size_t> memory, const std::string& state,
                                       const std::string& host, std::optional<size_t> top,
                                       EngineKind engine, size_t threads) {
  std::vector<std::string> lines;
  const HuntSummary summary =
      Call(source, [&](const Input& input, const ProgressCallback& progress) {
        return Hunt(input,
                    {model,
                     {threads, progress, engine},
                     HomeOf(home),
                     memory.value_or(kDefaultMemory),
                     state,
                     host,
                     top.value_or(SIZE_MAX)},
                    [&](const Relation& relation) { lines.push_back(ToJson(relation)); });
      });
  if (summary.failure) std::rethrow_exception(summary.failure);
  return lines;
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
  module.def("find_incidents", Find, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("hunt", RelationLines, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("site_model", SiteModel);
  module.def("flows", FlowLines);
}

}  // namespace neuropulse::python
