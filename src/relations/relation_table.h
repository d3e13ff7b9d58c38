#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "features/bounded_table.h"
#include "features/flow_summary.h"
#include "names/name_join.h"
#include "net/event_clock.h"
#include "net/hash.h"
#include "net/home_networks.h"
#include "relations/name_knowledge.h"
#include "relations/relation_entries.h"

namespace neuropulse {

// The relations of one sensor. They last for five weeks after their last call, as far as the room
// allows, and those with few calls make room first.
class RelationTable {
 public:
  // `home` and `budget` must outlive the table.
  RelationTable(const HomeNetworks& home, MemoryBudget& budget);

  // Returns the keys of the relations that the update added to, each once. They are valid until
  // the next call. `clock` has observed the update.
  std::span<const uint64_t> Add(const FlowUpdate& update, const FlowSummary& summary,
                                const EventClock& clock, const NameJoin& names,
                                const NameKnowledge& knowledge);

  // Null if it has been evicted.
  RelationEntry* Find(uint64_t key) { return relations_.Find(key); }
  // Valid until an update is added.
  RelationContext ContextOf(const RelationEntry& relation);
  void ForEach(const std::function<void(const RelationEntry&)>& visit) const {
    relations_.ForEach(visit);
  }

  // `visit` must leave the source, the target and the service as they are.
  void Change(const std::function<void(RelationEntry&)>& visit) { relations_.ForEach(visit); }

  // Counts the relation among those of its host, unless this hour has counted it already.
  void Count(RelationEntry& relation, Trait trait);

  // Those with several calls that had to make room.
  size_t evicted() const { return relations_.evicted(); }

  // The names of all its pages start with this.
  static constexpr std::string_view kPagePrefix = "relation";
  void Save(const PageSink& sink) const;
  void Load(std::string_view table, const Columns& page, Microseconds now);

 private:
  struct Worth;
  struct Step;

  static void ForEachTable(auto& self, const auto& visit);
  uint64_t KeyOf(const RelationEntry& relation) const;
  uint64_t CallerKey(const Address& host) const { return hash_(WordsOf(host, {}, 0)); }
  uint64_t DestinationKey(const RelationEntry& relation) const;
  uint64_t FingerprintKey(const RelationEntry& relation) const;
  uint64_t PortKey(const RelationEntry& relation) const;

  RelationEntry& Open(const RelationEntry& wanted, const Step& step);
  void Share(RelationEntry& relation, const Step& step);
  void ShareFingerprint(const RelationEntry& relation, const Step& step);
  HistoryEntry* AddCall(RelationEntry& relation, const Call& call, const Step& step);
  void AddAddress(RelationEntry& relation, const Address& address, const Step& step);
  void AddConnection(const Step& step, const NameJoin& names);
  void AddLookup(const Event& event, const DnsEvent& dns, const Step& step);
  RelationEntry& AddQuestion(const RelationEntry& wanted, const Event& event,
                             std::string_view labels, const Step& step);

  const HomeNetworks& home_;
  SeededHash hash_;
  BoundedTable<RelationEntry> relations_;
  BoundedTable<HistoryEntry> histories_;
  BoundedTable<CallerEntry> callers_;
  BoundedTable<SharedEntry> shared_;
  std::vector<uint64_t> touched_;
  uint64_t key_ = 0;  // Of the relation that Open() gave last.
};

// The warning for RelationTable::evicted().
std::string RelationsEvictedText(size_t relations);

// These are the same in every run.
uint64_t RelationId(const RelationEntry& relation);
uint64_t TargetHash(const RelationEntry& relation);

}  // namespace neuropulse
