#include "pipeline/reorder_buffer.h"

#include <algorithm>
#include <utility>

namespace neuropulse {

ReorderBuffer::ReorderBuffer(UpdateSink sink, size_t capacity)
    : sink_(std::move(sink)), capacity_(capacity) {
  slots_.reserve(capacity);
}

void ReorderBuffer::Add(FlowUpdate&& update) {
  if (capacity_ == 0) return sink_(std::move(update));
  if (order_.size() == capacity_) Release(capacity_ / 2);
  if (free_.empty()) {
    free_.push_back(slots_.size());
    slots_.emplace_back();
  }
  order_.push_back({update.time(), arrivals_++, free_.back()});
  slots_[free_.back()] = std::move(update);
  free_.pop_back();
}

std::vector<const FlowUpdate*> ReorderBuffer::Waiting() const {
  std::vector<Place> places = order_;
  std::ranges::sort(places, {}, &Place::arrival);
  std::vector<const FlowUpdate*> updates;
  for (const Place& place : places) updates.push_back(&slots_[place.slot]);
  return updates;
}

void ReorderBuffer::Release(size_t count) {
  std::vector<Place> all = std::exchange(order_, {});
  std::ranges::sort(all);
  std::vector<Place> waiting;
  for (size_t i = 0; i < all.size(); ++i) {
    // An update with a date in the future must not wait for ever.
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
