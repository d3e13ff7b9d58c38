#include <fmt/format.h>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include "alerts/classes.h"
#include "alerts/wording.h"
#include "base/random.h"
#include "neuropulse/report.h"
#include "report/incident_text.h"
#include "traffic/protocols.h"

namespace neuropulse {
namespace {

using Json = nlohmann::ordered_json;

uint32_t Crc(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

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
  return class_name == "unknown" ? kUnknown : kUnknown + 100 + Crc(class_name) % 99'900;
}

Json Metadata(const Incident& incident) {
  Json metadata;
  const auto add = [&](const char* key, const auto& value) {
    metadata[key].push_back(fmt::format("{}", value));
  };
  add("class", incident.class_name);
  add("confidence", fmt::format("{:.4f}", incident.confidence));
  add("score", fmt::format("{:.2f}", incident.score));
  add("flows", incident.flows);
  add("suspects", incident.suspect.hosts);
  add("targets", incident.target.hosts);
  add("ports", incident.ports);
  for (const Address& host : incident.suspect.named) add("suspect_addresses", host.ToString());
  for (const Address& host : incident.target.named) add("target_addresses", host.ToString());
  if (!incident.technique.empty()) {
    add("mitre_technique_id", incident.technique_id);
    add("mitre_technique_name", incident.technique);
  }
  metadata["reasons"] = incident.reasons;
  for (const Flow& sample : incident.samples) {
    if (const std::string id = CommunityId(sample); !id.empty()) add("sample_community_ids", id);
    if (!sample.uid.empty()) add("sample_uids", sample.uid);
  }
  return metadata;
}

}  // namespace

std::string ToEve(const Incident& incident) {
  const Flow& sample = incident.samples.front();
  const KnownClass* known = FindKnownClass(incident.class_name);
  const std::string community_id = CommunityId(sample);
  Random identity(Crc(EndsText(sample) + incident.class_name));
  identity.Mix(sample.start.count());
  Json event = {{"timestamp", Timestamp(incident.first)},
                {"flow_id", identity.Next() >> 13},
                {"event_type", "alert"},
                {"src_ip", sample.originator.address.ToString()},
                {"dest_ip", sample.responder.address.ToString()},
                {"proto", ProtocolName(sample.protocol)}};
  if (HasPorts(sample.protocol)) {
    event["src_port"] = sample.originator.port;
    event["dest_port"] = sample.responder.port;
  } else if (IsIcmp(sample.protocol)) {
    event["icmp_type"] = sample.originator.port;
  }
  if (!community_id.empty()) event["community_id"] = community_id;
  event["alert"] = {{"action", "allowed"},
                    {"gid", 1},
                    {"signature_id", SignatureId(incident.class_name, known)},
                    {"rev", 1},
                    {"signature", "NeuroPulse " + (known != nullptr ? std::string(known->title)
                                                                    : incident.class_name)},
                    {"category", known != nullptr ? known->category : "Potentially Bad Traffic"},
                    {"severity", known != nullptr ? known->severity : 2},
                    {"metadata", Metadata(incident)}};
  event["flow"] = {{"pkts_toserver", incident.packets},
                   {"bytes_toserver", incident.ip_bytes},
                   {"start", Timestamp(incident.first)},
                   {"end", Timestamp(incident.last)}};
  return event.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace neuropulse
