#pragma once

#include <cstddef>
#include <string_view>

#include "features/bounded_table.h"
#include "features/decaying_counters.h"
#include "features/interval_stats.h"
#include "features/like_flows.h"
#include "features/streak.h"
#include "features/visibility.h"
#include "net/event_clock.h"
#include "net/hash.h"
#include "net/home_networks.h"

namespace neuropulse {

// Each kind of entry has only the counters that some feature or rule reads.
namespace entries {

using enum Sum;

template <Counter... kCounters>
struct WithStreak : DecayingCounters<kCounters...> {
  Streak streak;

  void Fields(const auto& visit) {
    DecayingCounters<kCounters...>::Fields(visit);
    streak.Fields(visit);
  }
};

template <typename Entry>
struct WithLikeFlows : Entry {
  LikeFlows like;

  void Fields(const auto& visit) {
    Entry::Fields(visit);
    like.Fields(visit);
  }
};

// All that one host began.
struct Source : DecayingCounters<{kFlows, kMedium}, {kFlows, kLong}, {kFailed, kMedium},
                                 {kHosts, kMedium}, {kPorts, kMedium}> {
  static constexpr Microseconds kNoLookup = Microseconds::min();

  bool is_confirmed = false;
  Microseconds lookup = kNoLookup;  // Its last DNS query.

  void Fields(const auto& visit) {
    DecayingCounters::Fields(visit);
    visit("is_confirmed", is_confirmed);
    visit("lookup", lookup);
  }
};

// All that was begun to one host.
using Target =
    WithStreak<{kFlows, kShort}, {kFlows, kLong}, {kWithoutData, kShort}, {kPackets, kShort},
               {kHosts, kShort}, {kHosts, kMedium}, {kHosts, kLong}, {kPorts, kShort}>;

// From one host to another.
using Pair =
    WithStreak<{kFlows, kShort}, {kFlows, kMedium}, {kFlows, kLong}, {kWithoutData, kMedium},
               {kPorts, kMedium}, {kPorts, kLong}, {kFailedTargets, kLong}>;

// From one host to one port of any host.
using Sweep = WithLikeFlows<
    WithStreak<{kFlows, kShort}, {kFlows, kMedium}, {kFlows, kLong}, {kWithoutData, kMedium},
               {kHosts, kShort}, {kHosts, kMedium}, {kHosts, kLong}, {kFailedTargets, kLong}>>;

// From any host to one port of one host.
using Server = WithLikeFlows<DecayingCounters<{kFlows, kShort}, {kFlows, kMedium}, {kFlows, kLong},
                                              {kFailed, kMedium}, {kHosts, kLong}>>;

// From one host to one port of another.
struct Channel : WithStreak<{kFlows, kShort}, {kFlows, kMedium}, {kFlows, kLong}, {kFailed, kLong},
                            {kSeconds, kShort}, {kPackets, kMedium}, {kBytes, kMedium},
                            {kReplyPackets, kMedium}, {kReplyBytes, kMedium}> {
  // Most channels have one flow, so IntervalStats are kept apart, and only from the second on.
  bool has_sample = false;
  FlowSample sample;  // Of the last flow that ended.

  void Fields(const auto& visit) {
    WithStreak::Fields(visit);
    visit("has_sample", has_sample);
    sample.Fields(visit);
  }
};

}  // namespace entries

// All that is known around one update, with that update counted. Valid until the next is added.
struct FlowContext {
  const FlowUpdate& update;
  FlowSummary summary;
  const entries::Source& source;
  const entries::Target& target;
  const entries::Pair& pair;
  const entries::Sweep& sweep;
  const entries::Server& server;
  const entries::Channel& channel;
  const IntervalStats& intervals;  // Of the channel.
  float since_lookup;              // Seconds since the source's last DNS query, or kMissing.
  float begun_by_target;           // Its own recent flows. A host behind the sensor has some.

  Streaks streaks() const { return {{channel.streak, sweep.streak, pair.streak, target.streak}}; }
};

// The recent past of each host, pair and service.
class HostContext {
 public:
  static constexpr size_t kDefaultUnconfirmed = 49'152;

  // The tables grow to the limit of `budget`. Each has room for about `unconfirmed` entries of
  // each unconfirmed rank. `home` and `budget` must outlive the context.
  HostContext(const HomeNetworks& home, MemoryBudget& budget,
              size_t unconfirmed = kDefaultUnconfirmed);

  // `clock` has observed the update. If the sensor sees one direction only, a reply's `is_reversed`
  // may be cleared, so that its source is the unseen client.
  FlowContext Add(FlowUpdate& update, const EventClock& clock);

  // Those that came while the sensor saw one direction only.
  size_t one_way_flows() const { return visibility_.one_way_flows(); }

  // Entries in recent use that had to make room.
  size_t evicted() const;
  // The share in use of the fullest table.
  double fill() const;

  // The site's own hosts come first, in case the store has no room for all.
  void Save(const PageSink& sink) const;
  void Load(std::string_view table, const Columns& page, Microseconds now);

 private:
  // Calls visit(name, table) for each.
  static void ForEachTable(auto& self, const auto& visit);
  FlowSummary Summarise(FlowUpdate& update);
  bool IsOrdinaryReply(const FlowUpdate& update);
  bool IsOrdinaryRequest(const FlowUpdate& update, const FlowSummary& seen);
  const IntervalStats& AddSample(uint64_t key, Rank rank, entries::Channel& channel,
                                 const FlowUpdate& update, const FlowSummary& summary,
                                 const auto& worth);

  const HomeNetworks& home_;
  SeededHash hash_;
  Visibility visibility_;
  BoundedTable<entries::Source> sources_;
  BoundedTable<entries::Target> targets_;
  BoundedTable<entries::Pair> pairs_;
  BoundedTable<entries::Sweep> sweeps_;
  BoundedTable<entries::Server> servers_;
  BoundedTable<entries::Channel> channels_;
  BoundedTable<IntervalStats> intervals_;
  IntervalStats first_intervals_;
};

}  // namespace neuropulse
