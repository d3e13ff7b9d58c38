#pragma once

#include <memory>
#include <numbers>
#include <optional>
#include <vector>

#include "features/feature_binding.h"
#include "relations/relation_table.h"
#include "snn/inference/engine.h"

namespace neuropulse {

// Until a site is calibrated, a relation alerts when an attack is more likely than not.
inline constexpr float kRelationThreshold = std::numbers::ln2_v<float>;

// The second network of a model of traffic, with what its features need.
struct RelationModel {
  NameKnowledge names;
  ModelData network;
};

// What the network made of a relation at one moment.
struct RelationFinding {
  uint64_t id = 0;              // As RelationId() gives it.
  Relation relation;            // With its verdict, and without reasons.
  std::vector<float> features;  // In the order of RelationFeatures().
  float margin = 0;             // Of the score over the threshold.
};

// How far a relation had come at some moment.
struct Extent {
  uint64_t calls = 0;
  float seconds = 0;
};

// Whether a relation that does not alert needs a new verdict.
bool HasGrown(Extent judged, Extent now);

// Scores relations, on one thread. There are far fewer of their verdicts than of flows.
class RelationJudge {
 public:
  // `names` and `network` must outlive the judge. Without a network, it only extracts features.
  // Throws Error if the network needs a feature that relations lack.
  RelationJudge(const NameKnowledge& names, const ModelData* network, EngineKind kind);

  const NameKnowledge& names() const { return names_; }

  // For a relation that has just had a call. Returns whether it has grown enough for a new verdict,
  // and then gives it one.
  bool Review(RelationEntry& relation, RelationTable& table);
  // The verdict now, whatever the relation's size. It changes nothing in the table.
  void Judge(const RelationContext& around);

  // These are of the last verdict.
  const Verdict& verdict() const { return verdict_; }
  RelationFinding Finding(const RelationContext& around) const;

 private:
  const NameKnowledge& names_;
  const ModelData* network_;
  EngineKind kind_;
  std::optional<FeatureBinding> binding_;
  std::unique_ptr<Engine> engine_;  // Many inputs have no relation to judge.
  std::vector<float> features_;
  MatrixBuffer record_;
  MatrixBuffer logits_;
  Rhythm rhythm_;
  Verdict verdict_;
};

}  // namespace neuropulse
