#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/random.h"

namespace neuropulse {

// A table of a fixed size, keyed by 64 bits of a seeded hash. When it is full, a newcomer replaces
// the less worthy of two entries drawn at random. So a flood of one-time keys mostly replaces its
// own, and leaves any key a chance to be seen twice. The draws do not depend on the hash's seed.
template <typename Value>
class BoundedTable {
 public:
  explicit BoundedTable(size_t capacity) : capacity_(capacity) {}

  // Null if there is none.
  Value* Find(uint64_t key) {
    for (uint32_t at = Head(key); at != kNone; at = slots_[at].next) {
      if (slots_[at].key == key) return &slots_[at].value;
    }
    return nullptr;
  }

  // The entry, which is valid until the next call. `worth` rates a Value: under 0.5 it is stale,
  // and its loss is not counted.
  template <typename Worth>
  Value& At(uint64_t key, const Worth& worth) {
    if (Value* found = Find(key)) return *found;
    auto at = static_cast<uint32_t>(slots_.size());
    if (at < capacity_) {
      MakeRoom();
      slots_.emplace_back();
    } else {
      at = Vacate(worth);
    }
    slots_[at] = {key, std::exchange(Head(key), at), {}};
    return slots_[at].value;
  }

  size_t size() const { return slots_.size(); }
  size_t capacity() const { return capacity_; }
  size_t shed() const { return shed_; }

  // A table may load what a larger one saved.
  template <typename Archive>
  void Serialize(Archive& archive) {
    if constexpr (Archive::is_loading::value) slots_.reserve(capacity_);
    archive(slots_, random_);
    if constexpr (Archive::is_loading::value) {
      if (slots_.size() > capacity_) slots_.resize(capacity_);
      Link();
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Slot {
    uint64_t key = 0;
    uint32_t next = kNone;
    Value value;

    template <typename Archive>
    void Serialize(Archive& archive) {
      archive(key, value);
    }
  };

  uint32_t& Head(uint64_t key) { return heads_[(key >> 32) & (heads_.size() - 1)]; }

  // A small table stays small. A large one is never copied, which would double its memory.
  void MakeRoom() {
    constexpr size_t kSmall = 1024;
    if (slots_.size() == kSmall) slots_.reserve(capacity_);
    if (2 * slots_.size() >= heads_.size()) Link();
  }

  void Link() {
    heads_.assign(std::bit_ceil(2 * slots_.size() + 2), kNone);
    for (uint32_t at = 0; at < slots_.size(); ++at)
      slots_[at].next = std::exchange(Head(slots_[at].key), at);
  }

  template <typename Worth>
  uint32_t Vacate(const Worth& worth) {
    const auto draw = [&] {
      const auto at = static_cast<uint32_t>(random_.Below(capacity_));
      return std::pair{worth(slots_[at].value), at};
    };
    const auto first = draw();
    const auto [least, at] = std::min(first, draw());
    if (least >= 0.5) ++shed_;
    uint32_t* link = &Head(slots_[at].key);
    while (*link != at) link = &slots_[*link].next;
    *link = slots_[at].next;
    return at;
  }

  size_t capacity_;
  std::vector<uint32_t> heads_ = {kNone};
  std::vector<Slot> slots_;
  Random random_{1};
  size_t shed_ = 0;
};

}  // namespace neuropulse
