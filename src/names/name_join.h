#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "names/name_history.h"
#include "names/recent_table.h"
#include "names/waiting_events.h"
#include "net/flow_update.h"
#include "net/hash.h"

namespace neuropulse {

// Each table has a share of its own, so that a flood of lookups cannot push out the other names.
struct NameBudget {
  explicit NameBudget(size_t bytes)
      : events{bytes / 100 * 55}, answers{bytes / 100 * 42}, leases{bytes / 100 * 3} {}

  // What names get of a run's memory.
  static size_t ShareOf(size_t memory) { return memory / 100 * 15; }

  MemoryBudget events;
  MemoryBudget answers;
  MemoryBudget leases;
};

// Joins the events of one network to its flows. An event must be added before its flow is named.
class NameJoin {
 public:
  // `budget` must outlive it.
  explicit NameJoin(NameBudget& budget);

  // For an update of Origin::kEvent.
  void Add(FlowUpdate&& update);
  // For a flow that has its events already. They may name others.
  void Learn(const Flow& flow);

  // Gives the update the events that are new to it, and the flow its server's name.
  void Name(FlowUpdate& update);
  // If the flow has no name, it gets the one that DNS gave its originator, or else any host.
  void NameByLookup(Flow& flow) const;
  // Whether DNS gave the responder's address to any host, under any name.
  bool WasLookedUp(const Flow& flow) const { return !NameFromLookup(flow).empty(); }

  // The name that the host had given DHCP by then. It may be empty, and is valid until an event is
  // added.
  std::string_view HostName(const Address& host, Microseconds time) const;

  // The flows whose events had to make room.
  size_t evicted() const { return waiting_.evicted(); }

  // These are for a checkpoint, which gives the events their stored form.
  const RecentTable<WaitingEvents>& waiting() const { return waiting_; }
  void Restore(uint64_t key, WaitingEvents&& saved);
  void Save(const PageSink& sink) const;
  void Load(std::string_view page_name, const Columns& page);

 private:
  enum Kind : uint8_t { kForClient, kForSite, kLease };

  std::string_view NameFromLookup(const Flow& flow) const;
  uint64_t KeyOf(const Flow& flow) const;
  uint64_t KeyOf(Kind kind, const Address& address, const Address& client = {}) const {
    return hash_(WordsOf(address, client, kind));
  }

  SeededHash hash_;
  RecentTable<WaitingEvents> waiting_;
  NameHistory answers_;
  NameHistory leases_;
};

// The warning for NameJoin::evicted().
std::string NamesEvictedText(size_t flows);

}  // namespace neuropulse
