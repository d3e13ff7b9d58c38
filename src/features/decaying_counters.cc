#include "features/decaying_counters.h"

#include <algorithm>
#include <cmath>

#include "base/records.h"

namespace neuropulse {
namespace {

// A float would round the fading of a shorter step to none.
constexpr Microseconds kTick = std::chrono::milliseconds(100);

float SecondsOf(int64_t ticks) { return std::chrono::duration<float>(ticks * kTick).count(); }

DecayingCounters::Amounts Fading(float seconds) {
  constexpr float kGone = 20;  // Windows. Going on would end in slow, denormal numbers.
  DecayingCounters::Amounts factors{};
  for (size_t window = 0; window < kWindows; ++window) {
    const float windows = seconds / kWindowSeconds[window];
    factors[window] = windows < kGone ? std::exp(-windows) : 0;
  }
  return factors;
}

}  // namespace

DecayingCounters::Amounts DecayingCounters::Advance(const FlowUpdate& update) {
  // One very late flow is a long one. Several in a row mean an older file, or a wrong date before.
  constexpr float kVeryLate = 600;
  constexpr int kMostLateInARow = 8;
  constexpr float kNothing = 1e-9F;
  const int64_t tick = update.time() / kTick;
  if (tick_ == INT64_MIN || late_in_a_row_ == kMostLateInARow) {
    *this = {};
    tick_ = tick;
    weights_.fill(1);
    return weights_;
  }
  const float seconds = SecondsOf(tick - tick_);
  if (update.is_first()) late_in_a_row_ = seconds < -kVeryLate ? late_in_a_row_ + 1 : 0;
  weights_ = seconds < 0 ? Fading(-seconds) : Amounts{1, 1, 1};
  if (seconds <= 0) return {};
  tick_ = tick;
  Amounts factors = Fading(seconds);
  for (Amounts& sum : sums_) {
    std::ranges::transform(sum, factors, sum.begin(), [&](float value, float factor) {
      return value > kNothing ? value * factor : 0;
    });
  }
  for (float& factor : factors) factor = 1 - factor;
  return factors;
}

DecayingCounters::Amounts DecayingCounters::Add(const FlowUpdate& update,
                                                const FlowSummary& summary) {
  const Amounts novelty = Advance(update);
  for (size_t window = 0; window < kWindows; ++window) {
    if (update.is_first()) {
      sums_[kFlows][window] += weights_[window];
      if (summary.failed()) sums_[kFailed][window] += weights_[window];
      if (summary.outcome <= Outcome::kEmpty) sums_[kWithoutData][window] += weights_[window];
    }
    // Of a stretch that is longer than the window, only a window's worth counts.
    const float weight = weights_[window] * kWindowSeconds[window] /
                         std::max(kWindowSeconds[window], summary.new_seconds);
    sums_[kSeconds][window] += weight * std::max(0.0F, summary.new_seconds);
    for (const auto& [sum, amount] : {std::pair{kPackets, summary.sent.packets},
                                      {kBytes, summary.sent.ip_bytes},
                                      {kReplyPackets, summary.received.packets},
                                      {kReplyBytes, summary.received.ip_bytes}}) {
      if (!std::isnan(amount)) sums_[sum][window] += weight * summary.new_share * amount;
    }
  }
  return novelty;
}

void DecayingCounters::AddDistinct(Sum sum, const Amounts& novelty) {
  for (size_t window = 0; window < kWindows; ++window)
    sums_[sum][window] += weights_[window] * novelty[window];
}

float DecayingCounters::Ratio(Sum part, Sum whole, Window window, float scale) const {
  constexpr float kFaded = 1e-3F;
  return sums_[whole][window] > kFaded ? scale * sums_[part][window] / sums_[whole][window]
                                       : kMissing;
}

float DecayingCounters::FlowsAt(Microseconds time) const {
  return sums_[kFlows][kLong] * Fading(std::abs(SecondsOf(time / kTick - tick_)))[kLong];
}

float DecayingCounters::Worth(Microseconds time) const {
  const float idle = std::abs(SecondsOf(time / kTick - tick_));
  return sums_[kFlows][kLong] / (1 + idle / kWindowSeconds[kMedium]);
}

}  // namespace neuropulse
