#include "pipeline/ranking.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "net/names.h"
#include "relations/relation_features.h"

namespace neuropulse {
namespace {

// There is one for each relation, so it holds only what the order needs.
struct RankedRelation {
  const RelationEntry* entry;
  Sensor* sensor;
  uint64_t target;   // As TargetHash() gives it.
  float score = -1;  // It stays so if the relation cannot be judged.
  bool alert = false;
  bool is_shown = false;

  bool is_lookup() const { return entry->kind == RelationKind::kLookups; }
  auto Audience() const { return std::tie(target, entry->kind); }
  auto Identity() const {
    const bool has_service = entry->kind == RelationKind::kConnections;
    return std::tuple_cat(
        Audience(), std::tie(entry->source),
        std::tuple(has_service ? entry->protocol : 0, has_service ? entry->port : 0));
  }
  auto Standing() const { return std::tuple(-score, ~entry->calls, entry->first); }
};

class Ranking {
 public:
  Ranking(Pipeline& pipeline, const std::string& host) : pipeline_(pipeline) {
    Gather(host);
    // Two pipelines may have seen the same calls. The one that has seen most speaks for both.
    std::ranges::stable_sort(all_, {}, [](const RankedRelation& ranked) {
      return std::tuple_cat(ranked.Identity(), std::tuple(~ranked.entry->calls));
    });
    all_.erase(std::ranges::unique(all_, {}, &RankedRelation::Identity).begin(), all_.end());
    for (RankedRelation& ranked : all_) {
      if (!ranked.is_shown || !CanBeJudged(*ranked.entry)) continue;
      const Relation relation = pipeline.Judge(*ranked.sensor, *ranked.entry).relation;
      ranked.score = relation.score;
      ranked.alert = relation.alert;
    }
    for (const RankedRelation& ranked : all_) {
      if (ranked.is_shown && !(host.empty() && RepeatsConnections(ranked)))
        order_.push_back(&ranked);
    }
    std::ranges::stable_sort(order_, {}, &RankedRelation::Standing);
  }

  std::span<const RankedRelation* const> order() const { return order_; }

  Relation Describe(const RankedRelation& ranked, bool with_reasons) {
    RelationFinding finding = pipeline_.Judge(*ranked.sensor, *ranked.entry);
    AddOtherHosts(ranked, finding.relation);
    if (with_reasons) finding.relation.reasons = pipeline_.Reasons(finding);
    return std::move(finding.relation);
  }

 private:
  // The relations of other hosts are needed too, to count those that share a target.
  void Gather(const std::string& host) {
    const std::optional<Address> address = Address::Parse(host);
    const std::string name = HostName(host);
    for (Sensor& sensor : pipeline_.sensors()) {
      sensor.relations.ForEach([&](const RelationEntry& entry) {
        const bool is_shown =
            host.empty() || (address ? entry.source == *address
                                     : sensor.names.HostName(entry.source, entry.last) == name);
        all_.push_back({.entry = &entry,
                        .sensor = &sensor,
                        .target = TargetHash(entry),
                        .is_shown = is_shown});
      });
    }
  }

  // A host looks a name up before it connects. A tunnel has far more lookups than that.
  bool RepeatsConnections(const RankedRelation& lookups) const {
    constexpr size_t kLookupsForCall = 4;  // A, AAAA, HTTPS, and one more try.
    if (!lookups.is_lookup()) return false;
    const auto connections = std::ranges::equal_range(
        all_, std::tuple(lookups.target, RelationKind::kConnections, lookups.entry->source), {},
        [](const RankedRelation& other) {
          return std::tuple(other.target, other.entry->kind, other.entry->source);
        });
    size_t calls = 0;
    for (const RankedRelation& connection : connections) {
      calls += connection.entry->calls;
      if (connection.score >= lookups.score) return true;
    }
    const bool hides_alert =
        lookups.alert && std::ranges::none_of(connections, &RankedRelation::alert);
    return lookups.entry->calls <= kLookupsForCall * calls && !hides_alert;
  }

  void AddOtherHosts(const RankedRelation& ranked, Relation& relation) {
    relation.hosts = 1;
    if (ranked.entry->kind == RelationKind::kFailedLookups) return;
    if (callers_.empty()) {
      for (const RankedRelation& other : all_) {
        if (callers_.empty() || callers_.back()->Audience() != other.Audience() ||
            callers_.back()->entry->source != other.entry->source)
          callers_.push_back(&other);
      }
    }
    const auto callers =
        std::ranges::equal_range(callers_, ranked.Audience(), {}, &RankedRelation::Audience);
    relation.hosts = callers.size();
    for (const RankedRelation* other : callers) {
      if (relation.other_hosts.size() == kMostNamed) break;
      if (other->entry->source != relation.source)
        relation.other_hosts.push_back(other->entry->source);
    }
  }

  Pipeline& pipeline_;
  std::vector<RankedRelation> all_;             // By Identity().
  std::vector<const RankedRelation*> callers_;  // One for each host of each Audience().
  std::vector<const RankedRelation*> order_;
};

}  // namespace

HuntSummary RankRelations(Pipeline& pipeline, const HuntOptions& options,
                          const RelationSink& sink) {
  Ranking ranking(pipeline, options.host);
  HuntSummary summary;
  for (const RankedRelation* ranked : ranking.order()) {
    const RelationEntry& entry = *ranked->entry;
    const size_t place = summary.relations++;
    summary.alerts += ranked->alert ? 1 : 0;
    summary.first = place == 0 ? entry.first : std::min(summary.first, entry.first);
    summary.last = std::max(summary.last, entry.last);
    if (place < options.top) sink(ranking.Describe(*ranked, place < kExplainedRelations));
  }
  return summary;
}

}  // namespace neuropulse
