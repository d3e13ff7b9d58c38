#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/columns.h"
#include "base/fail.h"
#include "base/memory_budget.h"
#include "base/random.h"

namespace neuropulse {

// Whose traffic an entry holds. A source is confirmed once it has exchanged data, which a spoofed
// one cannot. No entry is evicted for one of a lower rank.
enum class Rank : uint8_t { kUnconfirmedStranger, kStranger, kUnconfirmedHome, kHome };
// The order in which entries are saved, in case the store has no room for all.
inline constexpr std::array kRanksFromHighest = {Rank::kHome, Rank::kUnconfirmedHome,
                                                 Rank::kStranger, Rank::kUnconfirmedStranger};

// A table that grows as it is needed, keyed by 64 bits of a seeded hash. Each unconfirmed rank has
// a fixed number of entries, and the two confirmed ranks share the rest. Where there is no room, a
// newcomer replaces the less active of two entries drawn at random. So a flood of one-time keys
// mostly replaces its own, and leaves any key a chance to be seen twice.
template <typename Value>
class BoundedTable {
  static constexpr auto kFree = static_cast<Rank>(7);

 public:
  struct Slot {
    uint64_t key = 0;
    uint32_t next = 0;
    uint32_t place : 29 = 0;  // Among the members of its rank.
    Rank rank : 3 = kFree;
    Value value;
  };
  // With the slot's share of the buckets and the lists of members.
  static constexpr size_t kEntryBytes = sizeof(Slot) + 24;

  // `budget` must outlive the table. It may hold the table under `capacity`.
  BoundedTable(size_t capacity, size_t unconfirmed, MemoryBudget& budget)
      : unconfirmed_(std::clamp<size_t>(capacity / 4, 1, unconfirmed)),
        confirmed_(std::max(capacity, 3 * unconfirmed_) - 2 * unconfirmed_),
        budget_(budget) {}
  // With room for that share of the budget.
  static BoundedTable WithShare(double share, size_t unconfirmed, MemoryBudget& budget) {
    constexpr double kMostEntries = 1 << 28;
    const double entries = share * static_cast<double>(budget.limit) / kEntryBytes;
    return {static_cast<size_t>(std::min(entries, kMostEntries)), unconfirmed, budget};
  }
  ~BoundedTable() { budget_.used -= slots_ * kEntryBytes; }
  BoundedTable(const BoundedTable&) = delete;
  BoundedTable& operator=(const BoundedTable&) = delete;

  // Null if there is none.
  Value* Find(uint64_t key) {
    const uint32_t at = Locate(key);
    return at != kNone ? &slot(at).value : nullptr;
  }

  // Large tables miss the cache at each step of a look-up. A caller with several keys can wait for
  // their buckets at once, and then for their entries.
  void PrefetchBucket(uint64_t key) { __builtin_prefetch(&Head(key)); }
  void PrefetchEntry(uint64_t key) {
    if (Head(key) == kNone) return;
    const auto* bytes = reinterpret_cast<const char*>(&slot(Head(key)));
    for (size_t offset = 0; offset < sizeof(Slot); offset += 64) __builtin_prefetch(bytes + offset);
    __builtin_prefetch(bytes + sizeof(Slot) - 1);
  }

  // The entry, which is valid until the next call, and has at least that rank from now on. `worth`
  // rates a Value. Under 0.5, its eviction is not counted, and under 0 it is reused at any time.
  template <typename Worth>
  Value& At(uint64_t key, Rank rank, const Worth& worth) {
    uint32_t at = Locate(key);
    if (at != kNone && slot(at).rank >= rank) return slot(at).value;
    if (at != kNone) {
      const Rank before = slot(at).rank;
      Leave(at);
      Join(at, std::max(before, MakeRoom(rank, worth)));
      return slot(at).value;
    }
    ReclaimStale(worth);
    rank = MakeRoom(rank, worth);
    at = NewSlot();
    slot(at) = Slot{key, std::exchange(Head(key), at), 0, rank, {}};
    Join(at, rank);
    return slot(at).value;
  }

  // In an order that is the same in every run.
  void ForEach(const auto& visit) const {
    for (uint32_t at = 0; at < slots_; ++at) {
      if (slot(at).rank != kFree) visit(slot(at).value);
    }
  }

  size_t size() const { return slots_ - free_.size(); }
  size_t evicted() const { return evicted_; }
  // The share in use of the fullest part.
  double fill() const {
    const size_t most = std::max(Count(Rank::kUnconfirmedStranger), Count(Rank::kUnconfirmedHome));
    return std::max(static_cast<double>(most) / static_cast<double>(unconfirmed_),
                    static_cast<double>(ConfirmedCount()) / static_cast<double>(confirmed_));
  }

  void Save(const std::string& name, Rank rank, const PageSink& sink) const {
    constexpr size_t kPageRows = 16'384;
    std::vector<Row> rows;
    for (uint32_t at = 0; at < slots_; ++at) {
      if (slot(at).rank == rank) rows.push_back({slot(at).key, rank, slot(at).value});
      if (rows.size() == kPageRows || (at + 1 == slots_ && !rows.empty()))
        sink(name, ToColumns(std::exchange(rows, {})));
    }
  }
  template <typename Worth>
  void Load(const Columns& page, const Worth& worth) {
    for (const Row& row : FromColumns<Row>(page)) {
      if constexpr (requires { row.value.IsValid(); }) {
        if (!row.value.IsValid()) Fail("a stored entry is damaged");
      }
      At(row.key, std::min(row.rank, Rank::kHome), worth) = row.value;
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr size_t kChunk = 256;

  struct Row {
    uint64_t key = 0;
    Rank rank = Rank::kHome;
    Value value;

    void Fields(const auto& visit) {
      visit("key", key);
      visit("rank", rank);
      value.Fields(visit);
    }
  };

  Slot& slot(uint32_t at) const { return (*chunks_[at / kChunk])[at % kChunk]; }
  uint32_t& Head(uint64_t key) { return heads_[(key >> 32) & (heads_.size() - 1)]; }
  std::vector<uint32_t>& Members(Rank rank) { return members_[static_cast<size_t>(rank)]; }
  size_t Count(Rank rank) const { return members_[static_cast<size_t>(rank)].size(); }
  size_t ConfirmedCount() const { return Count(Rank::kStranger) + Count(Rank::kHome); }

  uint32_t Locate(uint64_t key) {
    uint32_t at = Head(key);
    while (at != kNone && slot(at).key != key) at = slot(at).next;
    return at;
  }

  void Join(uint32_t at, Rank rank) {
    slot(at).rank = rank;
    slot(at).place = Count(rank);
    Members(rank).push_back(at);
  }

  void Leave(uint32_t at) {
    std::vector<uint32_t>& members = Members(slot(at).rank);
    slot(members.back()).place = slot(at).place;
    members[slot(at).place] = members.back();
    members.pop_back();
  }

  void Remove(uint32_t at) {
    Leave(at);
    uint32_t* link = &Head(slot(at).key);
    while (*link != at) link = &slot(*link).next;
    *link = slot(at).next;
    slot(at).rank = kFree;
    free_.push_back(at);
  }

  // Slots come in chunks, since a copy of a large table would double its memory.
  uint32_t NewSlot() {
    if (!free_.empty()) {
      const uint32_t at = free_.back();
      free_.pop_back();
      return at;
    }
    const auto at = static_cast<uint32_t>(slots_);
    if (at % kChunk == 0) chunks_.push_back(std::make_unique<std::array<Slot, kChunk>>());
    if (2 * size_t{at} >= heads_.size()) {
      heads_.assign(std::bit_ceil(2 * size_t{at} + 2), kNone);
      for (uint32_t old = 0; old < at; ++old)
        slot(old).next = std::exchange(Head(slot(old).key), old);
    }
    ++slots_;
    budget_.used += kEntryBytes;
    return at;
  }

  // Four slots are checked for each newcomer, so at most a quarter of a steady table is stale. That
  // goes on while some are free, since stale slots come in runs, and the table would grow between.
  template <typename Worth>
  void ReclaimStale(const Worth& worth) {
    for (int i = 0; i < 4 && slots_ > 0; ++i) {
      hand_ = hand_ + 1 < slots_ ? hand_ + 1 : 0;
      if (slot(hand_).rank != kFree && worth(slot(hand_).value) < 0) Remove(hand_);
    }
  }

  // Returns the rank that has room now. It is lower for a stranger if the site fills the table.
  template <typename Worth>
  Rank MakeRoom(Rank rank, const Worth& worth) {
    const bool is_spent = free_.empty() && budget_.used >= budget_.limit;
    const auto is_full = [&](size_t count, size_t most) {
      return count >= most || (is_spent && count >= kChunk);
    };
    if (rank == Rank::kStranger || rank == Rank::kHome) {
      if (!is_full(ConfirmedCount(), confirmed_)) return rank;
      const Rank victim = Count(Rank::kStranger) > 0 ? Rank::kStranger : rank;
      if (Count(victim) > 0) {
        Evict(victim, worth);
        return rank;
      }
      rank = Rank::kUnconfirmedStranger;
    }
    if (is_full(Count(rank), unconfirmed_)) Evict(rank, worth);
    return rank;
  }

  // The draws do not depend on the hash's seed, so every run evicts the same entries.
  template <typename Worth>
  void Evict(Rank rank, const Worth& worth) {
    const auto draw = [&] {
      const uint32_t at = Members(rank)[random_.Below(Count(rank))];
      return std::pair{worth(slot(at).value), at};
    };
    const auto first = draw();
    const auto [least, at] = std::min(first, draw());
    if (least >= 0.5) ++evicted_;
    Remove(at);
  }

  size_t unconfirmed_;
  size_t confirmed_;
  MemoryBudget& budget_;
  std::vector<uint32_t> heads_ = {kNone};
  std::vector<std::unique_ptr<std::array<Slot, kChunk>>> chunks_;
  size_t slots_ = 0;
  std::array<std::vector<uint32_t>, 4> members_;
  std::vector<uint32_t> free_;
  uint32_t hand_ = 0;
  Random random_{1};
  size_t evicted_ = 0;
};

}  // namespace neuropulse
