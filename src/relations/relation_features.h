// The features of relations. Stored models find each by its name, so a name never changes its
// meaning.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/records.h"
#include "features/features.h"
#include "relations/name_knowledge.h"
#include "relations/relation_entries.h"

namespace neuropulse {

// The `input` of a schema with these features.
inline constexpr std::string_view kRelationInput = "relations";

struct Category {
  std::string_view name;
  std::string_view reason = {};  // Empty if it gives no cause for suspicion.
};

struct RelationFeature {
  std::string_view name;
  Unit unit;
  std::string_view topic = {};   // Features that say much the same have the same.
  std::string_view phrase = {};  // For a reason, with {} for the value.
  float least = -INFINITY;       // Only a value from `least` to `most` is a reason.
  float most = INFINITY;
  std::vector<Category> categories = {};
};

// In the order of a record.
std::span<const RelationFeature> RelationFeatures();
const std::vector<Feature>& RelationColumns();

// Whether it has had enough calls, or a flow that is long enough, for a verdict.
bool CanBeJudged(const RelationEntry& relation);

// `rhythm` is that of the history.
void ExtractFeatures(const RelationContext& around, const Rhythm& rhythm,
                     const NameKnowledge& knowledge, std::span<float> record);

// Whether the calls come by a timer, as far as the count of a host's steady relations goes.
inline bool IsSteady(const Rhythm& rhythm) { return rhythm.strength >= 6; }

// Without the verdict, the reasons and the source's name.
Relation Summarise(const RelationContext& around, const Rhythm& rhythm);

}  // namespace neuropulse
