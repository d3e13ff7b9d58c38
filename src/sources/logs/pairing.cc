#include "sources/logs/pairing.h"

#include <algorithm>

namespace neuropulse {
namespace {

FlowKey KeyOf(const Flow& flow) {
  return {flow.protocol, flow.originator.address, flow.originator.port, flow.responder.address,
          flow.responder.port};
}

}  // namespace

// A writer's other threads may put some lines between the two directions of a flow.
bool Pairing::HasEndedBy(const Entry& entry, Microseconds time) const {
  constexpr uint64_t kMostBetweenDirections = 512;
  const JoinedRecords& records = entry.records;
  if (records.lacks_reply() && added_ - entry.number <= kMostBetweenDirections) return false;
  return records.totals().start + records.totals().duration + records.Patience() < time;
}

// Records may be sorted in any way, so their own times end no flow. Those of another input do,
// which keeps the two in step.
void Pairing::Add(FlowUpdate&& update) {
  ++added_;
  if (update.origin != Origin::kOneWay) {
    while (!entries_.empty() && HasEndedBy(entries_.front(), update.time())) End(entries_.begin());
    return sink_(std::move(update));
  }
  const auto found = index_.find(KeyOf(update.flow));
  JoinedRecords record(std::move(update));
  if (found != index_.end()) {
    Entry& entry = *found->second;
    if (entry.records.TryAppend(record)) {
      entry.last_tick = ticks_;
      entry.has_ended_before = false;
      entries_.splice(entries_.end(), entries_, found->second);
      if (entry.updated && IsDue(*entry.updated, FlowProgress::Of(entry.records.totals())))
        Update(entry, entry.records.Whole());
      return;
    }
  }
  Insert(std::move(record));
}

Pairing::Entry& Pairing::Insert(JoinedRecords&& records) {
  while (entries_.size() >= room_) End(entries_.begin());
  const auto entry = entries_.insert(entries_.end(), {std::move(records), added_, ticks_, ticks_});
  // An earlier flow with these ends takes no more records, but keeps its place in the order.
  index_.insert_or_assign(KeyOf(entry->records.totals()), entry);
  ++waiting_;
  return *entry;
}

void Pairing::TakeName(const Flow& named) {
  const auto found = index_.find(KeyOf(named));
  if (found != index_.end() && found->second->records.totals().start == named.start)
    found->second->records.TakeName(named);
}

void Pairing::Update(Entry& entry, FlowUpdate&& whole) {
  whole.origin = Origin::kOneWay;
  whole.is_last = !entry.updated;
  whole.earlier = entry.updated.value_or(FlowProgress());
  waiting_ -= entry.updated ? 0 : 1;
  entry.updated = FlowProgress::Of(whole.flow);
  sink_(std::move(whole));
}

bool Pairing::TakesRecords(Entries::iterator entry) const {
  const auto found = index_.find(KeyOf(entry->records.totals()));
  return found != index_.end() && found->second == entry;
}

void Pairing::Pass(Entries::iterator entry) {
  if (!ended_ || !TakesRecords(entry)) return End(entry);
  entry->records.Fix();
  Update(*entry, entry->records.Whole());
}

void Pairing::End(Entries::iterator entry) {
  Entry last = std::move(*entry);
  const auto found = index_.find(KeyOf(last.records.totals()));
  if (found != index_.end() && found->second == entry) index_.erase(found);
  entries_.erase(entry);
  FlowUpdate whole = last.records.Whole();
  if (!last.updated) {
    --waiting_;
    return sink_(std::move(whole));
  }
  if (last.has_ended_before) return;
  ended_(whole.flow);
  if (FlowProgress::Of(whole.flow).packets > last.updated->packets) Update(last, std::move(whole));
}

void Pairing::Release() {
  for (auto next = entries_.begin(); waiting_ > 0;) {
    if (const auto entry = next++; !entry->updated) Pass(entry);
  }
}

void Pairing::Flush() {
  while (!entries_.empty()) End(entries_.begin());
}

// An exporter sends both directions at about the same time, unless only one of them closed.
bool Pairing::HasWaitedEnough(const Entry& entry) const {
  constexpr uint32_t kUsualWait = 5;
  constexpr uint32_t kLongestWait = 60;
  constexpr uint32_t kWaitForCounts = 420;  // Azure gives them after 5 minutes.
  if (entry.records.awaits_counts()) return ticks_ - entry.first_tick >= kWaitForCounts;
  return !entry.records.lacks_reply() ||
         ticks_ - entry.first_tick >= (entry.records.is_established() ? kLongestWait : kUsualWait);
}

void Pairing::Tick() {
  ++ticks_;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (!entry->updated) {
      if (HasWaitedEnough(*entry)) Pass(entry);
    } else if (std::chrono::seconds(ticks_ - entry->last_tick) > entry->records.Patience()) {
      End(entry);
    }
  }
}

uint32_t Pairing::TicksHeld() const {
  uint32_t oldest = ticks_;
  for (const Entry& entry : entries_) {
    if (!entry.has_ended_before)
      oldest = std::min(oldest, entry.updated ? entry.last_tick : entry.first_tick);
  }
  return ticks_ - oldest;
}

void Pairing::MarkAsEnded() {
  Release();
  for (Entry& entry : entries_) entry.has_ended_before = true;
}

void Pairing::ShareRoom(size_t pairings) {
  constexpr size_t kLeastRoom = 1000;
  room_ = std::max(kMostJoining / pairings, kLeastRoom);
}

std::vector<Pairing::Saved> Pairing::Save() const {
  std::vector<Saved> saved;
  for (const Entry& entry : entries_)
    saved.push_back({entry.records.AsRecord(), entry.records.longest(),
                     entry.updated.value_or(FlowProgress())});
  return saved;
}

void Pairing::Restore(const Saved& saved) {
  Entry& entry = Insert({saved.record, saved.longest});
  if (saved.updated.packets == 0) return;
  entry.records.Fix();
  entry.updated = saved.updated;
  --waiting_;
}

double Pairing::fill() const { return static_cast<double>(waiting_) / kMostJoining; }

}  // namespace neuropulse
