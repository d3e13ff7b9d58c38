#include "context/sorter.h"

#include <algorithm>
#include <utility>

namespace neuropulse {

Sorter::Sorter(LookSink sink, size_t capacity) : sink_(std::move(sink)), capacity_(capacity) {
  slots_.reserve(capacity);
}

void Sorter::Add(Look&& look) {
  if (order_.size() == capacity_) Release(capacity_ / 2);
  if (free_.empty()) {
    free_.push_back(slots_.size());
    slots_.emplace_back();
  }
  order_.push_back({look.time(), arrivals_++, free_.back()});
  slots_[free_.back()] = std::move(look);
  free_.pop_back();
}

void Sorter::Release(size_t count) {
  std::vector<Place> all = std::exchange(order_, {});
  std::ranges::sort(all);
  std::vector<Place> waiting;
  for (size_t i = 0; i < all.size(); ++i) {
    // A look with a date in the future must not wait for ever.
    if (i >= count && all[i].arrival + capacity_ * 3 / 2 > arrivals_) {
      waiting.push_back(all[i]);
      continue;
    }
    sink_(std::move(slots_[all[i].slot]));
    free_.push_back(all[i].slot);
  }
  order_ = std::move(waiting);
}

}  // namespace neuropulse
