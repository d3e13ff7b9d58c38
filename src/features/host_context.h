#pragma once

#include <cstddef>
#include <optional>

#include "features/bounded_table.h"
#include "features/decaying_counters.h"
#include "features/interval_stats.h"
#include "net/hash.h"

namespace neuropulse {

// All that is known around one update, with that update counted. Valid until the next is added.
struct FlowContext {
  const FlowUpdate& update;
  FlowSummary summary;
  const DecayingCounters& source;   // All that the source began.
  const DecayingCounters& target;   // All that was begun to the target.
  const DecayingCounters& pair;     // From the source to the target.
  const DecayingCounters& sweep;    // From the source to this port, on any host.
  const DecayingCounters& server;   // From any host to this port of the target.
  const DecayingCounters& channel;  // From the source to this port of the target.
  const IntervalStats& intervals;   // Of the channel.
  float since_lookup;               // Seconds since the source's last DNS query, or kMissing.
  float begun_by_target;            // Its own recent flows. A host behind the sensor has some.
};

// The recent past of each host, pair and service, in fixed memory.
class HostContext {
 public:
  static constexpr size_t kDefaultCapacity = 49'152;

  // Each table holds `capacity` entries, and those for pairs and channels half as many again.
  explicit HostContext(size_t capacity = kDefaultCapacity);

  FlowContext Add(const FlowUpdate& update);

  // Entries in recent use that had to make room.
  size_t shed() const;
  // The share in use of the fullest table.
  double fill() const;

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(hash_, sources_, targets_, pairs_, sweeps_, servers_, channels_);
  }

 private:
  struct Source : DecayingCounters {
    std::optional<Microseconds> lookup;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(static_cast<DecayingCounters&>(*this), lookup);
    }
  };
  struct Channel : DecayingCounters {
    IntervalStats intervals;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(static_cast<DecayingCounters&>(*this), intervals);
    }
  };

  SeededHash hash_;
  BoundedTable<Source> sources_;
  BoundedTable<DecayingCounters> targets_;
  BoundedTable<DecayingCounters> pairs_;
  BoundedTable<DecayingCounters> sweeps_;
  BoundedTable<DecayingCounters> servers_;
  BoundedTable<Channel> channels_;
};

}  // namespace neuropulse
