// A site's store remembers what its runs have read. So a folder can be given again, or a log that
// has grown, or one that another command has read, and only the new part counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <unordered_set>
#include <utility>

#include "base/random.h"
#include "net/flow_update.h"

namespace neuropulse {

// A mark is a hash of all flows, events or packets of a file, up to some point.
struct ReadHistory {
  std::unordered_set<uint64_t> earlier;  // From the store.
  std::unordered_set<uint64_t> seen;     // Since it was last written.
  size_t skipped = 0;                    // Flows and packets, but no events.

  // Once the store has taken `seen`.
  void OnSaved() {
    earlier.merge(seen);
    seen.clear();
  }
};

// Follows one file. While its beginning is known, items are held until the next mark decides.
template <typename Item, size_t kBetweenMarks>
class HistoryFilter {
 public:
  // A file that is resumed in its middle comes with the count and the mark of that place.
  explicit HistoryFilter(ReadHistory& history, size_t count = 0, uint64_t mark = 0)
      : history_(&history), count_(count), mark_(mark) {}

  // Returns whether the item is known to be new, and can pass. Otherwise it calls `make` for a
  // copy.
  bool Add(uint64_t fingerprint, const auto& make, bool is_event = false) {
    mark_ = Random(mark_ ^ fingerprint).Next();
    if (count_++ % kBetweenMarks == 0) history_->seen.insert(mark_);
    if (!is_skipping_) return true;
    held_.push_back(make());
    held_events_ += is_event ? 1 : 0;
    if (history_->earlier.contains(mark_)) {
      history_->skipped += std::exchange(held_, {}).size() - std::exchange(held_events_, 0);
    } else if (is_at_mark()) {
      is_skipping_ = false;
    }
    return false;
  }

  // At the end of the file, or of what it has so far.
  void StopSkipping() { is_skipping_ = is_skipping_ && count_ == 0; }
  void MarkEnd() {
    if (count_ > 0) history_->seen.insert(mark_);
  }

  // Once the skipping has stopped, these are new, and come before any other.
  std::deque<Item>& held() { return held_; }
  bool is_skipping() const { return is_skipping_ && count_ > 0; }
  bool holds_any() const { return !held_.empty(); }
  bool is_at_mark() const { return (count_ - 1) % kBetweenMarks == 0; }
  size_t count() const { return count_; }
  uint64_t mark() const { return mark_; }

 private:
  ReadHistory* history_;
  size_t count_;
  uint64_t mark_;
  bool is_skipping_ = true;
  std::deque<Item> held_;
  size_t held_events_ = 0;
};

// Passes on the flows and events of one log that no earlier run has read.
class LogFilter : public HistoryFilter<FlowUpdate, 1024> {
 public:
  using HistoryFilter::HistoryFilter;

  void Pass(FlowUpdate&& update, const auto& sink) {
    if (Add(Fingerprint(update.flow), [&] { return update; }, update.origin == Origin::kEvent))
      return sink(std::move(update));
    if (!is_skipping()) Release(sink);
  }

  void Release(const auto& sink) {
    StopSkipping();
    for (FlowUpdate& update : std::exchange(held(), {})) sink(std::move(update));
  }
};

}  // namespace neuropulse
