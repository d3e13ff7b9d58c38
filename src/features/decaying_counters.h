#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/records.h"
#include "features/flow_summary.h"

namespace neuropulse {

enum Window : uint8_t { kShort, kMedium, kLong, kWindows };

// A sum loses the share 1 - 1/e in its window's time. So a steady rate gives rate x window.
inline constexpr std::array<float, kWindows> kWindowSeconds = {10, 300, 7200};

enum class Sum : uint8_t {
  kFlows,
  kFailed,
  kWithoutData,
  kPackets,
  kBytes,
  kReplyPackets,
  kReplyBytes,
  kSeconds,
  kHosts,  // Distinct ones, as are the next two.
  kPorts,
  kFailedTargets,
};

struct Counter {
  Sum sum;
  Window window;

  // That of its column in the store.
  std::string Name() const {
    constexpr std::array kSums = {"flows", "failed",        "without_data",  "packets",
                                  "bytes", "reply_packets", "reply_bytes",   "seconds",
                                  "hosts", "ports",         "failed_targets"};
    constexpr std::array kSuffixes = {"_10s", "_5m", "_2h"};
    return std::string(kSums[static_cast<size_t>(sum)]) + kSuffixes[window];
  }
  bool operator==(const Counter&) const = default;
};

using PerWindow = std::array<float, kWindows>;

// Time in steps of 100 ms. A float would round the decay of a shorter step to none.
using Ticks = std::chrono::duration<int64_t, std::deci>;

inline float SecondsOf(Ticks ticks) {
  return std::chrono::duration<float>(Microseconds(ticks)).count();
}

inline float Decay(float seconds, Window window) {
  constexpr float kGone = 20;  // Windows. Going on would end in slow, denormal numbers.
  const float windows = seconds / kWindowSeconds[window];
  return windows < kGone ? std::exp(-windows) : 0;
}

inline PerWindow Decay(float seconds) {
  return {Decay(seconds, kShort), Decay(seconds, kMedium), Decay(seconds, kLong)};
}

// What adding one update did to some counters.
struct CounterStep {
  Ticks before;                   // When they were last used.
  PerWindow weights = {1, 1, 1};  // Of the update: under 1 if it came late.
  // How new their subject was: 1 if never seen, 0 if just seen. Summed in wider counters, that
  // counts distinct subjects, each decayed from when it was last seen.
  PerWindow novelty = {};
};

// Decaying sums of the traffic of one host, pair or service. Updates may come in any order.
template <Counter... kCounters>
class DecayingCounters {
 public:
  static constexpr Ticks kNever = Ticks::min();

  Ticks used_at() const { return used_at_; }

  CounterStep Add(const FlowUpdate& update, const FlowSummary& summary) {
    const CounterStep step = Advance(std::chrono::duration_cast<Ticks>(update.time()));
    size_t i = 0;
    ((sums_[i++] += Amount<kCounters>(update, summary, step.weights[kCounters.window])), ...);
    return step;
  }

  // `own` is the step of these counters, and `subject` that of the thing that is counted.
  void AddDistinct(Sum sum, const CounterStep& own, const CounterStep& subject) {
    for (size_t i = 0; i < kAll.size(); ++i) {
      if (kAll[i].sum == sum)
        sums_[i] += own.weights[kAll[i].window] * subject.novelty[kAll[i].window];
    }
  }

  // Asking for a counter that is not in the list does not compile.
  struct Index {
    consteval Index(Sum sum, Window window) {
      while (kAll.at(value) != Counter{sum, window}) ++value;
    }
    size_t value = 0;
  };
  float operator[](Index index) const { return sums_[index.value]; }

  // `scale` x part / whole, or kMissing if the whole has decayed to nothing.
  float Ratio(Index part, Index whole, float scale = 1) const {
    constexpr float kDecayed = 1e-3F;
    return (*this)[whole] > kDecayed ? scale * (*this)[part] / (*this)[whole] : kMissing;
  }

  // As of `time`.
  float At(Index index, Ticks time) const {
    return (*this)[index] * Decay(IdleSeconds(time), kAll[index.value].window);
  }
  // What a full table should keep: many flows, and recent ones.
  float Worth(Ticks time) const {
    return LongFlows() / (1 + IdleSeconds(time) / kWindowSeconds[kMedium]);
  }

  void Fields(const auto& visit) {
    visit("used_at", used_at_);
    for (size_t i = 0; i < kAll.size(); ++i) visit(kAll[i].Name(), sums_[i]);
  }

 private:
  static constexpr std::array kAll = {kCounters...};

  float LongFlows() const { return (*this)[Index(Sum::kFlows, kLong)]; }
  float IdleSeconds(Ticks time) const { return std::abs(SecondsOf(time - used_at_)); }

  CounterStep Advance(Ticks time) {
    constexpr float kNothing = 1e-9F;
    CounterStep step{.before = used_at_};
    used_at_ = std::max(used_at_, time);
    if (step.before == kNever) {
      step.novelty.fill(1);
    } else if (time < step.before) {
      step.weights = Decay(SecondsOf(step.before - time));
    } else if (time > step.before) {
      const PerWindow factors = Decay(SecondsOf(time - step.before));
      for (size_t i = 0; i < kAll.size(); ++i)
        sums_[i] = sums_[i] > kNothing ? sums_[i] * factors[kAll[i].window] : 0;
      std::ranges::transform(factors, step.novelty.begin(),
                             [](float factor) { return 1 - factor; });
    }
    return step;
  }

  template <Counter kCounter>
  static float Amount(const FlowUpdate& update, const FlowSummary& summary, float weight) {
    // Of a stretch that is longer than the window, only a window's worth counts.
    constexpr float kSpan = kWindowSeconds[kCounter.window];
    const float in_window = weight * kSpan / std::max(kSpan, summary.new_seconds);
    const auto part = [&](float amount) {
      return std::isnan(amount) ? 0 : in_window * summary.new_share * amount;
    };
    switch (kCounter.sum) {
      case Sum::kFlows:
        return update.is_first() ? weight : 0;
      case Sum::kFailed:
        return update.is_first() && summary.failed() ? weight : 0;
      case Sum::kWithoutData:
        return update.is_first() && summary.lacks_data() ? weight : 0;
      case Sum::kPackets:
        return part(summary.sent.packets);
      case Sum::kBytes:
        return part(summary.sent.ip_bytes);
      case Sum::kReplyPackets:
        return part(summary.received.packets);
      case Sum::kReplyBytes:
        return part(summary.received.ip_bytes);
      case Sum::kSeconds:
        return in_window * std::max(0.0F, summary.new_seconds);
      default:
        return 0;
    }
  }

  Ticks used_at_ = kNever;
  std::array<float, kAll.size()> sums_{};
};

}  // namespace neuropulse
