#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <unordered_map>

#include "traffic/flow_key.h"
#include "traffic/look.h"
#include "traffic/packet.h"
#include "traffic/tcp_tracker.h"

namespace neuropulse {

// Gathers packets into flows, by the packets' own clock, in bounded memory.
class Meter {
 public:
  static constexpr size_t kDefaultCapacity = 200'000;

  // `sink` gets each flow when it ends, and a long one also while it lasts. At `capacity` open
  // flows, old ones end early.
  explicit Meter(LookSink sink, size_t capacity = kDefaultCapacity);

  // The next packet continues the open flows only if its time follows on.
  void StartFile() { starts_file_ = true; }
  void Add(const Packet& packet);
  // Ends all open flows.
  void Flush();

  size_t ended_early() const { return ended_early_; }
  size_t clock_restarts() const { return clock_restarts_; }

 private:
  // What a flow is waiting for. The first two have a fixed time, and the others restart with each
  // packet.
  enum Wait : uint8_t { kAnswer, kStragglers, kNextDatagram, kNextSegment, kWaits };

  struct Entry : boost::intrusive::list_base_hook<> {
    const FlowKey* key = nullptr;
    Wait wait = kWaits;
    Microseconds deadline{};
    Flow flow;
    Mark looked;
    TcpTracker tcp;
  };

  void SetClock(Microseconds time);
  Entry& Open(const FlowKey& key, const Packet& packet);
  void Schedule(Entry& entry);
  void Show(const Entry& entry, bool is_last);
  void End(Entry& entry);

  LookSink sink_;
  size_t capacity_;
  std::unordered_map<FlowKey, Entry, FlowKey::Hash> entries_;
  std::array<boost::intrusive::list<Entry>, kWaits> queues_;  // Each by rising deadline.
  Microseconds now_{};
  bool starts_file_ = false;
  size_t ended_early_ = 0;
  size_t clock_restarts_ = 0;
};

}  // namespace neuropulse
