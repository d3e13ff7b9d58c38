#pragma once

#include <list>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "net/flow_key.h"
#include "net/flow_update.h"
#include "sources/logs/joined_records.h"

namespace neuropulse {

// Joins an exporter's records into whole flows, in bounded memory. JoinedRecords says what a record
// holds.
class Pairing {
 public:
  // A flow that has not ended, for a checkpoint.
  struct Saved {
    Flow record;
    Microseconds longest{};
    FlowProgress updated = {};  // Without packets if it has had no update.
  };

  explicit Pairing(UpdateSink sink) : sink_(std::move(sink)) {}

  // For a live source, which cannot wait for a flow to end. As with the meter, a flow gets its last
  // update early, and more if it goes on. These keep Origin::kOneWay, and `ended` gets their flow
  // when it does end. One that ends without them is passed on whole, as from a file.
  void UpdateEarly(FlowSink ended) { ended_ = std::move(ended); }

  // An early update comes back with the name that its events gave it. Its flow keeps that.
  void TakeName(const Flow& named);

  // What is not of Origin::kOneWay passes at once.
  void Add(FlowUpdate&& update);
  // Passes on the flows that are waiting. With early updates, later records can still join them.
  void Release();
  // Ends all flows.
  void Flush();
  // For a live source, once a second. Passes on the flows that have waited long enough.
  void Tick();

  // How many ticks ago the oldest record came that another reader would need to get as new, since
  // its flow has not been scored or has not ended. Call it after Tick().
  uint32_t TicksHeld() const;
  // Says that an earlier reader has ended the flows so far. `ended` gets only those that go on.
  void MarkAsEnded();
  // For so many that share the room of one.
  void ShareRoom(size_t pairings);

  // Of the flows that have not been passed on.
  double fill() const;
  std::vector<Saved> Save() const;
  void Restore(const Saved& saved);

 private:
  static constexpr size_t kMostJoining = 100'000;

  struct Entry {
    JoinedRecords records;
    uint64_t number;  // Of its first record, among all that was added.
    uint32_t first_tick;
    uint32_t last_tick;
    std::optional<FlowProgress> updated = {};  // At its latest update.
    bool has_ended_before = false;
  };
  using Entries = std::list<Entry>;

  bool HasEndedBy(const Entry& entry, Microseconds time) const;
  bool TakesRecords(Entries::iterator entry) const;
  bool HasWaitedEnough(const Entry& entry) const;
  Entry& Insert(JoinedRecords&& records);
  void Update(Entry& entry, FlowUpdate&& whole);
  void Pass(Entries::iterator entry);
  void End(Entries::iterator entry);

  UpdateSink sink_;
  FlowSink ended_;
  Entries entries_;  // By the arrival of their latest records.
  std::unordered_map<FlowKey, Entries::iterator, FlowKey::Hash> index_;
  size_t room_ = kMostJoining;
  size_t waiting_ = 0;  // The entries without an update.
  uint64_t added_ = 0;
  uint32_t ticks_ = 0;
};

}  // namespace neuropulse
