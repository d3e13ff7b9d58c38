#include "incidents/relation_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "incidents/wording.h"
#include "io/text.h"
#include "relations/relation_features.h"

namespace neuropulse {
namespace {

// Gaps that deviate more than this have no interval that a person would see.
constexpr double kMostJitter = 0.4;

float ValueOf(const RelationFinding& finding, std::string_view feature) {
  const std::span<const RelationFeature> all = RelationFeatures();
  return finding.features.at(std::ranges::find(all, feature, &RelationFeature::name) - all.begin());
}

std::string CallsText(const RelationFinding& finding) {
  const Relation& relation = finding.relation;
  const std::string name = AsOneWord(relation.name.empty() ? relation.target : relation.name);
  if (relation.kind == RelationKind::kFailedLookups)
    return fmt::format("asks for domains that do not exist, such as {},", name);
  if (relation.kind == RelationKind::kLookups)
    return fmt::format("looks up {}{}", ValueOf(finding, "names") > 1 ? "names under " : "", name);
  const bool stays = relation.calls < kFewestCalls &&
                     ValueOf(finding, "longest_flow") > 0.8 * ValueOf(finding, "span");
  return fmt::format("{} {} {}", stays ? "stays connected to" : "calls", name,
                     relation.is_relayed ? "through a proxy"
                                         : "on " + ServiceText(relation.protocol, relation.port));
}

// The interval is that of the latest calls, which may not have held all the time.
std::string TimingText(const Relation& relation) {
  const Microseconds span = relation.last - relation.first;
  if (!relation.interval || !relation.jitter || *relation.jitter > kMostJitter)
    return "for " + SpanText(span);
  const std::string rhythm =
      fmt::format("{}every {} (±{:.0f}%)", relation.has_bursts ? "in bursts " : "",
                  SpanText(*relation.interval), std::max(1.0, std::ceil(100 * *relation.jitter)));
  const bool has_enough_for_bursts =
      relation.has_bursts && *relation.interval * static_cast<double>(relation.calls) >
                                 std::chrono::duration<double>(span).count();
  if (has_enough_for_bursts || FitsInterval(*relation.interval, relation.calls, span))
    return fmt::format("{} for {}", rhythm, SpanText(span));
  return "for " + SpanText(span) +
         (relation.calls > CallHistory::kKept ? ", lately " + rhythm : "");
}

// "calls evil.example on tcp/443 every 61 s (±4%) for 3 h: 177 calls, 182 kB sent, 385 kB received"
std::string ActivityText(const RelationFinding& finding) {
  const Relation& relation = finding.relation;
  std::string text = fmt::format(
      "{} {}: {}", CallsText(finding), TimingText(relation),
      Counted(relation.calls, relation.kind == RelationKind::kConnections ? "call" : "lookup"));
  if (relation.calls != relation.flows) text += " in " + Counted(relation.flows, "flow");
  // A direction without bytes may have been out of the sensor's sight.
  for (const auto& [bytes, word] :
       {std::pair{relation.sent_bytes, "sent"}, {relation.received_bytes, "received"}}) {
    if (bytes > 0) text += fmt::format(", {} {}", SizeText(static_cast<double>(bytes)), word);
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

// Empty if the value gives no cause for suspicion. A category's reason has {} for TLS or HTTP.
std::string CauseText(const RelationFinding& finding, size_t index) {
  const RelationFeature& feature = RelationFeatures()[index];
  const float value = finding.features[index];
  if (std::isnan(value)) return "";
  if (feature.unit == Unit::kCategory) {
    const float content = ValueOf(finding, "content");
    const char* const protocol = content == 0 ? "TLS" : content == 1 ? "HTTP" : "TLS or HTTP";
    return PhraseText(feature.categories[static_cast<size_t>(value)].reason, protocol);
  }
  if (value < feature.least || value > feature.most) return "";
  return PhraseText(feature.phrase, AmountText(feature.unit, value));
}

}  // namespace

RelationExplainer::RelationExplainer(const ModelData& network, EngineKind kind)
    : network_(RelationColumns(), network, kind) {}

std::vector<std::string> RelationExplainer::Reasons(const RelationFinding& finding) {
  std::vector<std::string> reasons = {ActivityText(finding)};
  if (finding.relation.kind != RelationKind::kFailedLookups)
    reasons.push_back(SharingText(finding.relation));
  if (finding.relation.class_name.empty()) return reasons;

  const auto topic_of = [&](size_t i, const UsualValues& /*usual*/) {
    return CauseText(finding, i).empty() ? std::nullopt
                                         : std::optional(RelationFeatures()[i].topic);
  };
  for (const NetworkExplainer::Driver& driver : network_.Drivers(finding.features, topic_of))
    reasons.push_back(CauseText(finding, driver.feature));
  return reasons;
}

void RelationExplainer::Explain(Incident& incident, std::span<const RelationFinding> relations) {
  constexpr size_t kMostOthers = 3;
  const auto* lead = std::to_address(std::ranges::find_if(relations, [&](const auto& one) {
    return std::ranges::count(one.relation.addresses, incident.target.address) > 0;
  }));
  if (lead == std::to_address(relations.end()))
    lead = incident.reasons.empty() ? relations.data() : nullptr;
  if (lead != nullptr) {
    // The first reason of the flows has the same totals.
    const std::vector<std::string> of_flows = std::exchange(incident.reasons, Reasons(*lead));
    if (of_flows.size() > 1) incident.reasons.push_back("its flows alert too: " + of_flows[1]);
    incident.spikes = network_.Rasters(lead->features);
  }
  size_t others = 0;
  for (const RelationFinding& other : relations) {
    if (&other != lead && ++others <= kMostOthers)
      incident.reasons.push_back("it also " + ActivityText(other));
  }
}

}  // namespace neuropulse
