#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <unordered_map>
#include <utility>

#include "decode/client_messages.h"
#include "decode/flow_segments.h"
#include "decode/packet.h"
#include "decode/protocols/dissector.h"
#include "decode/recent_packets.h"
#include "decode/tcp_tracker.h"
#include "net/flow_key.h"
#include "net/flow_update.h"

namespace neuropulse {

// Gathers packets into flows, by the packets' own clock, in bounded memory. Flows between the same
// ends are kept apart by their VLANs and tunnel ids.
class Meter {
 public:
  static constexpr size_t kDefaultCapacity = 200'000;

  // `sink` gets each flow when it ends, and a long one also while it lasts. It gets each
  // event at once. At `capacity` open flows, old ones end early.
  explicit Meter(UpdateSink sink, size_t capacity = kDefaultCapacity);

  // For a live link, where a scan must not wait a minute for its flows to end. A flow that is not
  // TCP, or has had no answer, gets its last update when it first falls silent for a few seconds.
  // If it goes on, its updates are those of a flow that lasts. `ended` gets each flow when it does
  // end.
  void UpdateEarly(FlowSink ended) { ended_ = std::move(ended); }

  void Add(const Packet& packet);
  // Ends the flows whose time is up, as a packet of that time would.
  void SetClock(Microseconds time);
  // Ends all open flows.
  void Flush();

  size_t open() const { return entries_.size(); }
  size_t ended_early() const { return ended_early_; }
  size_t clock_restarts() const { return clock_restarts_; }
  // Copies that were left out. The first can fall a little, when copies turn out to be a flood.
  size_t duplicates() const { return duplicates_; }
  size_t copies_on_other_segments() const { return copies_on_other_segments_; }

 private:
  // What a flow is waiting for. The first two have a fixed time, and the next three restart with
  // each packet. The last two are what is left of the wait after an early update.
  enum Wait : uint8_t {
    kAnswer,
    kStragglers,
    kNextDatagram,
    kNextSegment,
    kLull,
    kLateDatagram,
    kLateSegment,
    kWaits
  };

  struct Entry : boost::intrusive::list_base_hook<> {
    const FlowKey* key = nullptr;
    Wait wait = kWaits;
    bool had_early_update = false;
    uint16_t request_id = 0;  // Of its first packet.
    Microseconds deadline{};
    Flow flow;
    FlowProgress updated;
    TcpTracker tcp;
    FlowSegments segments;
    ClientMessages messages;
    Dissector::State payload;
  };

  // Adds a packet that is no copy to its flow.
  void Count(const FlowKey& key, const Packet& packet, bool has_twin);
  void Dissect(Entry& entry, const Packet& packet, bool from_originator);
  Entry* BestFit(const FlowKey& key, const Packet& packet, bool has_twin);
  static FlowSegments::Numbers CompareNumbers(const Entry& entry, const Packet& packet,
                                              bool has_twin);
  bool SkipCopy(const FlowKey& key, const Packet& packet, uint32_t first_segment);
  Entry& Open(const FlowKey& key, const Packet& packet);
  void Schedule(Entry& entry);
  void Enqueue(Entry& entry, Wait wait, Microseconds from);
  void Expire(Entry& entry);
  static FlowUpdate UpdateOf(const Entry& entry, bool is_last);
  void End(Entry& entry);

  UpdateSink sink_;
  FlowSink ended_;
  size_t capacity_;
  Dissector dissector_;
  std::unordered_multimap<FlowKey, Entry, FlowKey::Hash> entries_;
  RecentPackets recent_;
  bool has_seen_tags_ = false;                                // Until then, a key has one flow.
  std::array<boost::intrusive::list<Entry>, kWaits> queues_;  // Each by rising deadline.
  Microseconds now_{};
  Microseconds none_due_before_{};
  size_t name_bytes_ = 0;  // Of the open flows.
  size_t ended_early_ = 0;
  size_t clock_restarts_ = 0;
  size_t duplicates_ = 0;
  size_t copies_on_other_segments_ = 0;
};

}  // namespace neuropulse
