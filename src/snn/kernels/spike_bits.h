#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace neuropulse {

inline constexpr size_t kWordBits = 64;

constexpr size_t RoundUp(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

// One bit for each time step and channel. Channel i is bit i % 64 of word i / 64.
class SpikeBits {
 public:
  SpikeBits(size_t steps, size_t channels)
      : steps_(steps), words_(RoundUp(channels, kWordBits) / kWordBits), bits_(steps * words_) {}

  size_t steps() const { return steps_; }
  size_t words() const { return words_; }
  std::span<uint64_t> At(size_t step) { return {bits_.data() + step * words_, words_}; }
  std::span<const uint64_t> At(size_t step) const { return {bits_.data() + step * words_, words_}; }

  size_t Count(size_t step) const {
    size_t count = 0;
    for (const uint64_t word : At(step)) count += std::popcount(word);
    return count;
  }

  // Calls visit(channel) for each spike of the step, in rising order.
  template <typename Visitor>
  void ForEach(size_t step, const Visitor& visit) const {
    for (size_t word = 0; word < words_; ++word) {
      for (uint64_t left = At(step)[word]; left != 0; left &= left - 1) {
        visit(word * kWordBits + std::countr_zero(left));
      }
    }
  }

  bool operator==(const SpikeBits&) const = default;

 private:
  size_t steps_;
  size_t words_;
  std::vector<uint64_t> bits_;
};

}  // namespace neuropulse
