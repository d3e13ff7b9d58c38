#include "teaching/relation_sampler.h"

#include <algorithm>
#include <chrono>

#include "relations/relation_features.h"

namespace neuropulse {

RelationSampler::RelationSampler(const Schema& schema)
    : schema_(schema), binding_(RelationColumns(), schema.features), rows_(schema) {}

void RelationSampler::Add(const RelationFinding& finding, uint16_t label) {
  constexpr size_t kPlentyOfEasy = 500;
  constexpr size_t kPlentyOfOne = 24;
  const Relation& relation = finding.relation;
  std::vector<float> record(schema_.features.size());
  binding_.Apply(finding.features, record);
  Course& course = courses_[{finding.id, label}];
  const Extent extent{relation.calls,
                      std::chrono::duration<float>(relation.last - relation.first).count()};
  const bool is_due = HasGrown(course.judged, extent);
  if (is_due) course.judged = extent;
  if (label == kBenign && finding.margin < kNearThreshold) {
    if (random_.Below(++easy_verdicts_) < kPlentyOfEasy) rows_.AddEasy(record);
    return;
  }
  has_attacks_ |= label != kBenign;
  has_errors_ |= label == kBenign
                     ? relation.alert
                     : !relation.alert || relation.class_name != schema_.classes[label];
  // One verdict opens an incident. So a harmless relation must be learned at its worst, and at the
  // moments at which it will be judged once it is quiet.
  const bool is_needed = label == kBenign && (is_due || relation.score > course.highest);
  course.highest = std::max(course.highest, relation.score);
  if (random_.Below(++course.verdicts) < kPlentyOfOne || is_needed)
    course.records.push_back(std::move(record));
}

Dataset RelationSampler::Take() {
  // After its first few calls, an implant still looks like any other program.
  constexpr size_t kWarmUp = 3;
  for (const auto& [key, course] : courses_) {
    const uint16_t label = key.second;
    const size_t first = label == kBenign ? 0 : std::min(kWarmUp, course.records.size() / 2);
    for (const std::vector<float>& record : std::span(course.records).subspan(first))
      rows_.AddHard(record, label);
  }
  return rows_.Take();
}

}  // namespace neuropulse
