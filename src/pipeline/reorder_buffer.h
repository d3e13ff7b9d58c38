#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "net/flow_update.h"

namespace neuropulse {

// Puts updates in order of time, as far as a fixed room allows. Tools log a flow when it ends, so
// their logs are never in the order in which things happened.
class ReorderBuffer {
 public:
  static constexpr size_t kDefaultCapacity = 131'072;

  // An update that comes under `capacity` / 2 places late is put right. With the
  // capacity 0, none waits.
  explicit ReorderBuffer(UpdateSink sink, size_t capacity = kDefaultCapacity);

  void Add(FlowUpdate&& update);
  void Flush() { Release(order_.size()); }

  // In the order in which they came.
  std::vector<const FlowUpdate*> Waiting() const;

 private:
  struct Place {
    Microseconds time;
    uint64_t arrival;
    uint32_t slot;

    auto operator<=>(const Place&) const = default;
  };

  void Release(size_t count);

  UpdateSink sink_;
  size_t capacity_;
  std::vector<FlowUpdate> slots_;
  std::vector<uint32_t> free_;
  std::vector<Place> order_;
  uint64_t arrivals_ = 0;
};

}  // namespace neuropulse
