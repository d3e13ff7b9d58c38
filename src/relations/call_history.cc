#include "relations/call_history.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace neuropulse {
namespace {

using Few = boost::container::static_vector<float, CallHistory::kKept>;

constexpr float kAtOnce = 0.25F;  // Seconds, as is the next.
constexpr float kLongPause = 30;

float Median(Few& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// Half of the values can be anything, as after pauses or when an implant has tasks.
Sizes MedianAndSpread(std::span<const float> all, float least) {
  constexpr size_t kFewestForSpread = 3;
  Few values;
  std::ranges::copy_if(all, std::back_inserter(values), [](float v) { return !std::isnan(v); });
  if (values.empty()) return {};
  const float median = Median(values);
  if (values.size() < kFewestForSpread) return {median};
  for (float& value : values) value = std::abs(value - median);
  return {median, 100 * Median(values) / std::max(median, least)};
}

// The gaps between the calls that follow a pause of at least `pause`.
Few GapsOf(std::span<const float> times, float pause) {
  Few gaps;
  float start = times.empty() ? 0 : times.front();
  for (size_t i = 1; i < times.size(); ++i) {
    if (times[i] - times[i - 1] >= pause) gaps.push_back(times[i] - std::exchange(start, times[i]));
  }
  return gaps;
}

// The gaps of calls at random deviate by 69%. No timer is taken to be better than 2%.
Rhythm RhythmOf(const Few& gaps, bool has_bursts) {
  constexpr float kAtRandom = 69;
  constexpr float kBest = 2;
  const auto [interval, jitter] = MedianAndSpread({gaps.data(), gaps.size()}, kAtOnce);
  if (std::isnan(jitter)) return {.interval = interval};
  const float each = std::max(0.0F, std::log(kAtRandom / (jitter + kBest)));
  return {interval, jitter, each * static_cast<float>(gaps.size() - 2), has_bursts};
}

// The gap in which most of the time passes. The longest may be a night or an outage.
float LongGap(Few gaps) {
  std::ranges::sort(gaps);
  gaps.pop_back();
  float half = std::reduce(gaps.begin(), gaps.end()) / 2;
  return *std::ranges::find_if(gaps, [&](float gap) { return (half -= gap) <= 0; });
}

// Returns the place that is free for an item that belongs at `at`. A full ring loses its first.
size_t MakeRoom(std::span<float> ring, size_t size, size_t at) {
  if (size < ring.size()) {
    std::ranges::copy_backward(ring.subspan(at, size - at), ring.subspan(0, size + 1).end());
    return at;
  }
  std::ranges::copy(ring.subspan(1, at - 1), ring.begin());
  return at - 1;
}

}  // namespace

void CallHistory::Advance(Microseconds time) {
  using std::chrono::hours;
  constexpr auto kSlot = std::chrono::minutes(5);
  const float step = std::chrono::duration<float>(time - latest_).count();
  for (float& other : times_) other -= step;
  for (float& other : bursts_) other -= step;
  hours_ <<= empty() ? 0 : time / hours(1) - latest_ / hours(1);
  slots_ += empty() || time / kSlot != latest_ / kSlot ? 1 : 0;
  if (empty() || step >= kLongPause) {
    bursts_[MakeRoom(bursts_, burst_count_, burst_count_)] = 0;
    burst_count_ = std::min<size_t>(burst_count_ + 1, bursts_.size());
  }
  latest_ = time;
}

void CallHistory::Add(const Call& call) {
  using std::chrono::hours;
  const float since_latest = std::chrono::duration<float>(call.time - latest_).count();
  const bool is_latest = empty() || since_latest >= 0;
  if (is_latest) Advance(call.time);
  if (const size_t age = latest_ / hours(1) - call.time / hours(1); age < hours_.size())
    hours_.set(age);

  const float time = is_latest ? 0 : since_latest;
  const std::span<const float> times = std::span(times_).first(size_);
  const size_t at = std::ranges::upper_bound(times, time) - times.begin();
  if (at > 0 && (is_latest ? since_latest : time - times[at - 1]) < kAtOnce) {
    sent_[at - 1] += call.sent;
    received_[at - 1] += call.received;
    return;
  }
  if (at == 0 && size_ == kKept) return;
  times_[MakeRoom(times_, size_, at)] = time;
  sent_[MakeRoom(sent_, size_, at)] = call.sent;
  received_[MakeRoom(received_, size_, at)] = call.received;
  size_ = std::min<size_t>(size_ + 1, kKept);
}

// A program may make several calls each time that it wakes, and more than are kept.
Rhythm CallHistory::FindRhythm() const {
  constexpr size_t kFewestForBursts = 5;
  constexpr float kClearlyBetter = 1.25F;
  const std::span<const float> times = std::span(times_).first(size_);
  const Few gaps = GapsOf(times, 0);
  Rhythm best = RhythmOf(gaps, /*has_bursts=*/false);
  if (gaps.size() < kFewestForBursts) return best;
  for (const Few& between :
       {GapsOf(times, LongGap(gaps) / 2), GapsOf(std::span(bursts_).first(burst_count_), 0)}) {
    const Rhythm other = RhythmOf(between, /*has_bursts=*/true);
    if (other.strength > kClearlyBetter * best.strength) best = other;
  }
  return best;
}

Sizes CallHistory::Sent() const { return MedianAndSpread(std::span(sent_).first(size_), 1); }

Sizes CallHistory::Received() const {
  return MedianAndSpread(std::span(received_).first(size_), 1);
}

float CallHistory::Gap(size_t back) const {
  return back + 1 < size_ ? times_[size_ - 1 - back] - times_[size_ - 2 - back] : kMissing;
}

}  // namespace neuropulse
