#include "incidents/relation_explainer.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "incidents/rasters.h"
#include "incidents/wording.h"
#include "io/text.h"
#include "relations/relation_features.h"

namespace neuropulse {
namespace {

// Gaps that deviate more than this have no interval that a person would see.
constexpr double kMostJitter = 0.4;

std::string CallsText(const Relation& relation) {
  const std::string name = AsOneWord(relation.name.empty() ? relation.target : relation.name);
  if (relation.kind == RelationKind::kFailedLookups)
    return fmt::format("asks for domains that do not exist, such as {},", name);
  if (relation.kind == RelationKind::kLookups)
    return fmt::format("looks up {}{}", relation.name == relation.target ? "names under " : "",
                       name);
  if (relation.is_relayed) return fmt::format("calls {} through a proxy", name);
  return fmt::format("calls {} on {}", name, ServiceText(relation.protocol, relation.port));
}

// "calls evil.example on tcp/443 every 61 s (±4%) for 3 h: 177 calls, 182 kB sent, 385 kB received"
std::string ActivityText(const Relation& relation) {
  std::string text = CallsText(relation);
  if (relation.interval && relation.jitter && *relation.jitter <= kMostJitter) {
    text += fmt::format(" {}every {} (±{:.0f}%)", relation.has_bursts ? "in bursts " : "",
                        SpanText(*relation.interval), std::ceil(100 * *relation.jitter));
  }
  text += fmt::format(
      " for {}: {}", SpanText(relation.last - relation.first),
      Counted(relation.calls, relation.kind == RelationKind::kConnections ? "call" : "lookup"));
  if (relation.calls != relation.flows) text += " in " + Counted(relation.flows, "flow");
  if (relation.sent_bytes + relation.received_bytes > 0) {
    text +=
        fmt::format(", {} sent, {} received", SizeText(static_cast<double>(relation.sent_bytes)),
                    SizeText(static_cast<double>(relation.received_bytes)));
  }
  const size_t failed = 100 * relation.failed_flows / std::max<size_t>(relation.flows, 1);
  if (failed < 10 || relation.kind == RelationKind::kFailedLookups) return text;
  return fmt::format("{}; {}% {}", text, failed,
                     relation.kind == RelationKind::kLookups ? "fail" : "unanswered or refused");
}

std::string SharingText(const Relation& relation) {
  if (relation.hosts <= 2)
    return relation.hosts == 1 ? "no other host does" : "one other host does too";
  return fmt::format("about {} other hosts do too", Count(relation.hosts - 1));
}

// Empty if the value gives no cause for suspicion.
std::string CauseText(const RelationFeature& feature, float value) {
  if (std::isnan(value)) return "";
  if (feature.unit == Unit::kCategory)
    return std::string(feature.categories[static_cast<size_t>(value)].reason);
  if (value < feature.least || value > feature.most) return "";
  return fmt::format(fmt::runtime(feature.phrase), AmountText(feature.unit, value));
}

}  // namespace

RelationExplainer::RelationExplainer(const ModelData& network, EngineKind kind)
    : model_(network),
      binding_(RelationColumns(), network.schema.features),
      explainer_(network, kind),
      network_(network, {}) {}

std::vector<Code> RelationExplainer::Encode(const RelationFinding& finding) const {
  std::vector<float> values(model_.schema.features.size());
  binding_.Apply(finding.features, values);
  std::vector<Code> codes(values.size());
  model_.encoder.Encode(values, codes);
  return codes;
}

std::vector<std::string> RelationExplainer::Reasons(const RelationFinding& finding) {
  std::vector<std::string> reasons = {ActivityText(finding.relation)};
  if (finding.relation.kind != RelationKind::kFailedLookups)
    reasons.push_back(SharingText(finding.relation));
  if (finding.relation.class_name.empty()) return reasons;

  std::vector<std::string> causes;
  std::map<std::string_view, Explainer::Group> topics;
  for (size_t i = 0; i < model_.schema.features.size(); ++i) {
    const RelationFeature& feature = RelationFeatures()[binding_.origin(i)];
    causes.push_back(CauseText(feature, finding.features[binding_.origin(i)]));
    if (!causes.back().empty()) topics[feature.topic].push_back(i);
  }
  std::vector<Explainer::Group> groups;
  for (const auto& [topic, group] : topics) groups.push_back(group);
  if (groups.empty()) return reasons;
  for (const size_t i : explainer_.GroupDrivers(Encode(finding), groups))
    reasons.push_back(causes[i]);
  return reasons;
}

void RelationExplainer::Explain(Incident& incident, std::span<const RelationFinding> relations) {
  constexpr size_t kMostOthers = 3;
  incident.reasons = Reasons(relations.front());
  for (const RelationFinding& other :
       relations.subspan(1, std::min(kMostOthers, relations.size() - 1)))
    incident.reasons.push_back("it also " + ActivityText(other.relation));
  incident.spikes = RastersOf(model_, network_, Encode(relations.front()));
}

}  // namespace neuropulse
