#include "features/interval_stats.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace neuropulse {
namespace {

float Milliseconds(Microseconds time) {
  return std::chrono::duration<float, std::milli>(time).count();
}

// For a ring's few numbers, counting the lower ones takes no branch, and a sort mispredicts many.
void SortFew(std::span<float> values) {
  IntervalStats::Ring all{};
  all.fill(INFINITY);
  std::ranges::copy(values, all.begin());
  std::array<uint8_t, all.size()> equals_placed{};
  for (const float value : std::span(all).first(values.size())) {
    int lower = 0;
#pragma GCC unroll 1  // Unrolled, g++ does not vectorise it.
    for (const float other : all) lower += other < value ? 1 : 0;
    values[lower + equals_placed[lower]++] = value;
  }
}

// Sorts `values`.
Typical TypicalOf(std::span<float> values) {
  constexpr size_t kFewestForSpread = 3;
  constexpr float kMostSpread = 1000;
  values = values.first(
      std::remove_if(values.begin(), values.end(), [](float value) { return std::isnan(value); }) -
      values.begin());
  if (values.empty()) return {};
  SortFew(values);
  const float median = values[values.size() / 2];
  if (values.size() < kFewestForSpread) return {median};
  const size_t quarter = values.size() / 4;
  const float range = values[values.size() - 1 - quarter] - values[quarter];
  return {median, std::min(kMostSpread, 100 * range / (median + 1))};
}

template <size_t kSize>
Typical TypicalOf(std::array<float, kSize> ring, size_t size) {
  return TypicalOf(std::span(ring).first(size));
}

}  // namespace

void IntervalStats::Add(const FlowSample& sample) {
  constexpr auto kLongSilence = std::chrono::hours(12);
  const Microseconds step = sample.start - latest_;
  if (std::chrono::abs(step) > kLongSilence) flows_ = 0;
  for (float& start : starts_) start -= Milliseconds(step);
  latest_ = sample.start;
  const size_t slot = flows_++ % kKept;
  starts_[slot] = 0;
  durations_[slot] = sample.duration;
  sent_[slot] = sample.sent;
  received_[slot] = sample.received;
}

Typical IntervalStats::Gap() const {
  if (size() < 2) return {};
  Ring copy = starts_;
  const std::span starts = std::span(copy).first(size());
  SortFew(starts);
  std::adjacent_difference(starts.begin(), starts.end(), starts.begin());
  return TypicalOf(starts.subspan(1));
}

Typical IntervalStats::Duration() const { return TypicalOf(durations_, size()); }
Typical IntervalStats::SentBytes() const { return TypicalOf(sent_, size()); }
Typical IntervalStats::ReceivedBytes() const { return TypicalOf(received_, size()); }

}  // namespace neuropulse
