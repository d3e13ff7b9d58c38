// The paper's locality-sensitive windows. Queries and keys are each sorted by a hash, and a query
// chooses only among the keys that have about its own rank.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "neuropulse/settings.h"
#include "snn/kernels/matrix.h"

namespace neuropulse {

class HashWindows {
 public:
  static constexpr size_t kBits = 8;

  // In ranks. Where the size does not divide the tokens, the last window shares keys with the one
  // before it, and has fewer queries.
  struct Window {
    size_t first_key;
    size_t first_query;
    size_t queries;
  };

  HashWindows(const Settings& settings, size_t head_width);

  size_t size() const { return size_; }  // In keys.
  size_t count() const { return (tokens_ + size_ - 1) / size_; }
  Window operator[](size_t i) const {
    return {std::min(i * size_, tokens_ - size_), i * size_, std::min(size_, tokens_ - i * size_)};
  }

  // [kBits, head width], each 1 or -1, and the same in every model.
  ConstMatrix directions() const { return directions_.Rows(0, kBits); }

  // `projections` is directions() x vectors, [kBits, tokens]. `order` gets the token of each rank.
  static void Sort(ConstMatrix projections, std::span<uint32_t> order);

 private:
  size_t tokens_;
  size_t size_;
  MatrixBuffer directions_;
};

}  // namespace neuropulse
