#pragma once

#include <absl/container/flat_hash_map.h>

#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/memory_budget.h"

namespace neuropulse {

// What the allocator takes for a block.
inline size_t BlockBytes(size_t size) { return size == 0 ? 0 : size + 24; }
inline size_t HeapBytes(const std::string& text) {
  return text.capacity() > std::string().capacity() ? BlockBytes(text.capacity()) : 0;
}

// Values of any size, keyed by 64 bits of a seeded hash. When the budget is spent, those that were
// changed longest ago are evicted.
template <typename Value>
class RecentTable {
 public:
  // `budget` must outlive the table.
  explicit RecentTable(MemoryBudget& budget) : budget_(budget) {}
  // The order of age is about that of memory, so it misses the cache less than the map's.
  ~RecentTable() {
    budget_.used -= bytes_;
    by_age_.clear_and_dispose(std::default_delete<Entry>());
  }
  RecentTable(const RecentTable&) = delete;
  RecentTable& operator=(const RecentTable&) = delete;

  // Null if there is none.
  const Value* Find(uint64_t key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? &found->second->value : nullptr;
  }

  // Calls `change` with the key's value, which may be new. The value tells its heap_bytes(), and is
  // removed if it is empty().
  void Change(uint64_t key, const auto& change) {
    // Another sensor may have spent the budget, and must not leave this one without any names.
    constexpr size_t kFewestBytes = 65'536;
    Entry*& place = entries_[key];
    if (place == nullptr) place = new Entry{{}, key, 0, {}};
    Entry& entry = *place;
    entry.unlink();
    by_age_.push_back(entry);
    change(entry.value);
    if (entry.value.empty()) return Remove(entry);
    const size_t bytes = BlockBytes(sizeof(Entry) + 48) + entry.value.heap_bytes();
    Resize(entry, bytes);
    // One value that never stops growing must not push out all others.
    if (bytes > budget_.limit / 4) Evict(entry);
    while (budget_.used > budget_.limit && bytes_ > kFewestBytes) Evict(by_age_.front());
  }

  void Prefetch(uint64_t key) const { entries_.prefetch(key); }

  // Calls visit(key, value), from the oldest on.
  void ForEach(const auto& visit) const {
    for (const Entry& entry : by_age_) visit(entry.key, entry.value);
  }

  bool empty() const { return entries_.empty(); }
  size_t evicted() const { return evicted_; }

 private:
  using Hook =
      boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
  struct Entry : Hook {
    uint64_t key = 0;
    size_t bytes = 0;
    Value value;
  };

  void Resize(Entry& entry, size_t bytes) {
    bytes_ += bytes - entry.bytes;
    budget_.used += bytes - entry.bytes;
    entry.bytes = bytes;
  }
  void Remove(Entry& entry) {
    Resize(entry, 0);
    entries_.erase(entry.key);
    delete &entry;
  }
  void Evict(Entry& entry) {
    Remove(entry);
    ++evicted_;
  }

  MemoryBudget& budget_;
  boost::intrusive::list<Entry, boost::intrusive::constant_time_size<false>> by_age_;  // Owns them.
  absl::flat_hash_map<uint64_t, Entry*, std::identity> entries_;
  size_t bytes_ = 0;
  size_t evicted_ = 0;
};

}  // namespace neuropulse
