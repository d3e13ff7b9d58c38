#include "relations/relation_judge.h"

#include <algorithm>

#include "relations/relation_features.h"

namespace neuropulse {
namespace {

// One that alerts is judged at each update, so that its incident stays current.
bool IsDueForVerdict(const RelationEntry& relation) {
  return CanBeJudged(relation) &&
         (relation.margin > 0 || HasGrown({relation.scored_calls, relation.scored_seconds},
                                          {relation.calls, relation.seconds()}));
}

}  // namespace

bool HasGrown(Extent judged, Extent now) {
  constexpr float kGrowth = 0.25F;
  constexpr float kFewestSeconds = 20;
  constexpr float kMostSeconds = 3600;
  return now.calls / 2 >= judged.calls ||
         now.seconds - judged.seconds >=
             std::clamp(kGrowth * judged.seconds, kFewestSeconds, kMostSeconds);
}

RelationJudge::RelationJudge(const NameKnowledge& names, const ModelData* network, EngineKind kind)
    : names_(names),
      network_(network),
      kind_(kind),
      features_(RelationFeatures().size()),
      record_(1, network != nullptr ? network->schema.features.size() : 0),
      logits_(1, network != nullptr ? network->schema.classes.size() : 0) {
  if (network != nullptr) binding_.emplace(RelationColumns(), network->schema.features);
}

void RelationJudge::Judge(const RelationContext& around) {
  rhythm_ = around.history.calls.FindRhythm();
  ExtractFeatures(around, rhythm_, names_, features_);
  verdict_ = {};
  if (!binding_ || !CanBeJudged(around.relation)) return;
  if (!engine_) engine_ = std::make_unique<Engine>(*network_, kind_);
  binding_->Apply(features_, record_.Top(1)[0]);
  engine_->Score(record_.Top(1), {&verdict_, 1}, logits_.Top(1));
  // An alert may come before an attack is the most probable class.
  const std::span<const float> logits = logits_.Top(1)[0];
  verdict_.class_id = std::max_element(logits.begin() + 1, logits.end()) - logits.begin();
}

bool RelationJudge::Review(RelationEntry& relation, RelationTable& table) {
  if (!IsDueForVerdict(relation)) return false;
  Judge(table.ContextOf(relation));
  if (relation.kind == RelationKind::kConnections && IsSteady(rhythm_) &&
      !relation.IsCounted(Trait::kFamiliar))
    table.Count(relation, relation.SteadyTrait());
  relation.scored_calls = std::max(relation.calls, 1U);
  relation.scored_seconds = relation.seconds();
  if (network_ != nullptr) relation.margin = verdict_.score - network_->alert_rule.threshold;
  return true;
}

RelationFinding RelationJudge::Finding(const RelationContext& around) const {
  RelationFinding finding{RelationId(around.relation), Summarise(around, rhythm_), features_};
  finding.relation.score = verdict_.score;
  finding.relation.alert = verdict_.alert;
  if (verdict_.class_id == kBenign) return finding;
  finding.relation.class_name = network_->schema.classes[verdict_.class_id];
  finding.margin = verdict_.score - network_->alert_rule.threshold;
  return finding;
}

}  // namespace neuropulse
