#include "outputs/eve.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "incidents/classes.h"
#include "incidents/wording.h"
#include "io/crc.h"
#include "net/endpoint.h"
#include "net/protocols.h"
#include "outputs/report.h"

namespace neuropulse {
namespace {

using Json = nlohmann::ordered_json;

std::string Timestamp(Microseconds time) {
  std::string text = TimeText(time);
  text[text.find(' ')] = 'T';
  return fmt::format("{}.{:06}+0000", text,
                     (time - std::chrono::floor<std::chrono::seconds>(time)).count());
}

std::string ProtocolName(uint8_t protocol) {
  for (const auto& [number, name] : {std::pair{kTcp, "TCP"},
                                     {kUdp, "UDP"},
                                     {kIcmp, "ICMP"},
                                     {kIcmp6, "IPv6-ICMP"},
                                     {kSctp, "SCTP"}}) {
    if (number == protocol) return name;
  }
  return fmt::format("{:03}", protocol);
}

// From the range that is set aside for local rules. A taught class keeps its number in any model.
uint32_t SignatureId(const std::string& class_name, const KnownClass* known) {
  constexpr uint32_t kUnknown = 1'900'000;
  if (known != nullptr) return kUnknown + 1 + static_cast<uint32_t>(known - kKnownClasses.data());
  return class_name == kUnknownClass ? kUnknown : kUnknown + 100 + Crc32(class_name) % 99'900;
}

template <typename Value>
void Append(Json& list, const Value& value) {
  list.push_back(fmt::format("{}", value));
}

// What incidents in traffic and in tables share. `occasion` may be null.
Json AlertEvent(const Incident& incident, const Occasion* occasion) {
  const KnownClass* known = FindKnownClass(incident.class_name);
  const bool is_update = occasion != nullptr && occasion->status != IncidentStatus::kOpened;
  Json metadata;
  Append(metadata["class"], incident.class_name);
  Append(metadata["incident_id"], incident.id);
  if (occasion != nullptr) Append(metadata["status"], StatusName(occasion->status));
  Append(metadata["confidence"], fmt::format("{:.4f}", incident.confidence));
  Append(metadata["score"], fmt::format("{:.2f}", incident.score));
  metadata["reasons"] = incident.reasons;
  Json event = {{"timestamp", Timestamp(is_update ? incident.last : incident.first)},
                {"flow_id", incident.id},
                {"event_type", "alert"}};
  if (occasion != nullptr && !occasion->sensor.empty()) event["host"] = occasion->sensor;
  event["alert"] = {{"action", "allowed"},
                    {"gid", 1},
                    {"signature_id", SignatureId(incident.class_name, known)},
                    {"rev", 1},
                    {"signature", "NeuroPulse " + (known != nullptr ? std::string(known->title)
                                                                    : incident.class_name)},
                    {"category", known != nullptr ? known->category : "Potentially Bad Traffic"},
                    {"severity", incident.severity},
                    {"metadata", std::move(metadata)}};
  return event;
}

void AddMetadata(const Incident& incident, Json& metadata) {
  const auto add = [&](const char* key, const auto& value) { Append(metadata[key], value); };
  add("direction", DirectionName(incident.direction));
  add("flows", incident.flows);
  add("suspects", incident.suspect.hosts);
  add("targets", incident.target.hosts);
  add("ports", incident.ports);
  for (const Address& host : incident.suspect.named) add("suspect_addresses", host.ToString());
  for (const Address& host : incident.target.named) add("target_addresses", host.ToString());
  for (const std::string& name : incident.suspect.names) add("suspect_names", name);
  for (const std::string& name : incident.target.names) add("target_names", name);
  if (const Party& target = incident.target; target.relay_port)
    add("via", EndpointText(target.address, *target.relay_port));
  if (!incident.technique.empty()) {
    add("mitre_technique_id", incident.technique_id);
    add("mitre_technique_name", incident.technique);
  }
  for (const IntelMatch& match : incident.matches) {
    add("intel_entries", match.entry);
    add("intel_lists", match.list);
  }
  for (const Flow& sample : incident.samples) {
    if (const std::string id = CommunityId(sample); !id.empty()) add("sample_community_ids", id);
    if (!sample.uid.empty()) add("sample_uids", sample.uid);
  }
}

std::string EventLine(Json& event) {
  // People read the start of a line, so the long part goes last.
  Json alert = std::move(event["alert"]);
  event.erase("alert");
  event["alert"] = std::move(alert);
  return event.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

std::string RowsLine(const Incident& incident, const Occasion* occasion) {
  Json event = AlertEvent(incident, occasion);
  Json& metadata = event["alert"]["metadata"];
  Append(metadata["rows"], incident.flows);
  Append(metadata["sample_row"], incident.sample_row);
  if (!incident.subjects.empty()) metadata["subjects"] = incident.subjects;
  event["flow"] = {{"start", Timestamp(incident.first)}, {"end", Timestamp(incident.last)}};
  return EventLine(event);
}

// For ICMP, `port` is the type.
void AddPort(uint8_t protocol, uint16_t port, Json& event) {
  if (HasPorts(protocol)) event["dest_port"] = port;
  if (IsIcmp(protocol)) event["icmp_type"] = port;
}

void AddSample(const Flow& sample, Json& event) {
  event["proto"] = ProtocolName(sample.protocol);
  if (HasPorts(sample.protocol)) event["src_port"] = sample.originator.port;
  AddPort(sample.protocol, (IsIcmp(sample.protocol) ? sample.originator : sample.responder).port,
          event);
  if (const std::string id = CommunityId(sample); !id.empty()) event["community_id"] = id;
}

std::string IncidentLine(const Incident& incident, const Occasion* occasion) {
  if (!incident.has_hosts()) return RowsLine(incident, occasion);
  Json event = AlertEvent(incident, occasion);
  AddMetadata(incident, event["alert"]["metadata"]);
  event["src_ip"] = incident.suspect.address.ToString();
  event["dest_ip"] = incident.target.address.ToString();
  if (incident.samples.empty()) {
    event["proto"] = ProtocolName(incident.protocol);
    AddPort(incident.protocol, incident.port, event);
  } else {
    AddSample(incident.samples.front(), event);
  }
  event["flow"] = {{"pkts_toserver", incident.packets},
                   {"bytes_toserver", incident.ip_bytes},
                   {"start", Timestamp(incident.first)},
                   {"end", Timestamp(incident.last)}};
  return EventLine(event);
}

}  // namespace

std::string ToEve(const Incident& incident) { return IncidentLine(incident, nullptr); }

std::string ToEve(const Incident& incident, const Occasion& occasion) {
  return IncidentLine(incident, &occasion);
}

}  // namespace neuropulse
