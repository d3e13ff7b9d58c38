// Binary signals as lists of events, and products with them that touch only the listed rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "snn/kernels/matrix.h"

namespace neuropulse {

// Kernels store whole vectors of indices, so a list needs this much room past its end.
inline constexpr size_t kEventSlack = 16;

// For each time step, the channels that were 1, in rising order.
class Events {
 public:
  Events(size_t steps, size_t channels)
      : starts_(steps + 1), channels_(steps * channels + kEventSlack) {}

  size_t steps() const { return starts_.size() - 1; }
  std::span<const uint32_t> At(size_t step) const {
    return {channels_.data() + starts_[step], channels_.data() + starts_[step + 1]};
  }
  std::span<const uint32_t> All() const { return {channels_.data(), starts_.back()}; }

  // Steps are written in order, from 0: put the channels at Open(), then give their count.
  uint32_t* Open(size_t step) { return channels_.data() + starts_[step]; }
  void Close(size_t step, size_t count) {
    starts_[step + 1] = starts_[step] + static_cast<uint32_t>(count);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> channels_;
};

// sums[t] = bias + the rows of `table` listed at step t.
void SumRows(const Events& events, ConstMatrix table, std::span<const float> bias, Matrix sums);

// sum += the listed rows of `table`.
void AddRows(std::span<const uint32_t> rows, const ConstMatrix& table, std::span<float> sum);

// Adds values[t] to each row of `table` listed at step t, for the steps that `values` has.
void AddToRows(const Events& events, ConstMatrix values, Matrix table);

}  // namespace neuropulse
