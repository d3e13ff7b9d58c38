#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "traffic/look.h"

namespace neuropulse {

// Puts looks in order of time, as far as a fixed room allows. Tools log a flow when it ends, so
// their logs are never in the order in which things happened.
class Sorter {
 public:
  static constexpr size_t kDefaultCapacity = 131'072;

  // A look that comes under `capacity` / 2 places late is put right.
  explicit Sorter(LookSink sink, size_t capacity = kDefaultCapacity);

  void Add(Look&& look);
  void Flush() { Release(order_.size()); }

 private:
  struct Place {
    Microseconds time;
    uint64_t arrival;
    uint32_t slot;

    auto operator<=>(const Place&) const = default;
  };

  void Release(size_t count);

  LookSink sink_;
  size_t capacity_;
  std::vector<Look> slots_;
  std::vector<uint32_t> free_;
  std::vector<Place> order_;
  uint64_t arrivals_ = 0;
};

}  // namespace neuropulse
