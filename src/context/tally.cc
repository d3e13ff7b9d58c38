#include "context/tally.h"

#include <algorithm>
#include <cmath>

#include "base/records.h"

namespace neuropulse {
namespace {

// A float would round the fading of a shorter step to none.
constexpr Microseconds kTick = std::chrono::milliseconds(100);

float SecondsOf(int64_t ticks) { return std::chrono::duration<float>(ticks * kTick).count(); }

Tally::Amounts Fading(float seconds) {
  constexpr float kGone = 20;  // Windows. Going on would end in slow, denormal numbers.
  Tally::Amounts factors{};
  for (size_t window = 0; window < kWindows; ++window) {
    const float windows = seconds / kWindowSeconds[window];
    factors[window] = windows < kGone ? std::exp(-windows) : 0;
  }
  return factors;
}

}  // namespace

Tally::Amounts Tally::Advance(const Look& look) {
  // One very late flow is a long one. Several in a row mean an older file, or a wrong date before.
  constexpr float kVeryLate = 600;
  constexpr int kMostLateInARow = 8;
  constexpr float kNothing = 1e-9F;
  const int64_t tick = look.time() / kTick;
  if (tick_ == INT64_MIN || late_in_a_row_ == kMostLateInARow) {
    *this = {};
    tick_ = tick;
    weights_.fill(1);
    return weights_;
  }
  const float seconds = SecondsOf(tick - tick_);
  if (look.is_first()) late_in_a_row_ = seconds < -kVeryLate ? late_in_a_row_ + 1 : 0;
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

Tally::Amounts Tally::Add(const Look& look, const Contact& contact) {
  const Amounts novelty = Advance(look);
  for (size_t window = 0; window < kWindows; ++window) {
    if (look.is_first()) {
      sums_[kFlows][window] += weights_[window];
      if (contact.failed()) sums_[kFailed][window] += weights_[window];
      if (contact.outcome <= Outcome::kEmpty) sums_[kWithoutData][window] += weights_[window];
    }
    // Of a stretch that is longer than the window, only a window's worth counts.
    const float weight = weights_[window] * kWindowSeconds[window] /
                         std::max(kWindowSeconds[window], contact.new_seconds);
    sums_[kSeconds][window] += weight * std::max(0.0F, contact.new_seconds);
    for (const auto& [sum, amount] : {std::pair{kPackets, contact.sent.packets},
                                      {kBytes, contact.sent.ip_bytes},
                                      {kReplyPackets, contact.received.packets},
                                      {kReplyBytes, contact.received.ip_bytes}}) {
      if (!std::isnan(amount)) sums_[sum][window] += weight * contact.new_share * amount;
    }
  }
  return novelty;
}

void Tally::AddDistinct(Sum sum, const Amounts& novelty) {
  for (size_t window = 0; window < kWindows; ++window)
    sums_[sum][window] += weights_[window] * novelty[window];
}

float Tally::Ratio(Sum part, Sum whole, Window window, float scale) const {
  constexpr float kFaded = 1e-3F;
  return sums_[whole][window] > kFaded ? scale * sums_[part][window] / sums_[whole][window]
                                       : kMissing;
}

float Tally::FlowsAt(Microseconds time) const {
  return sums_[kFlows][kLong] * Fading(std::abs(SecondsOf(time / kTick - tick_)))[kLong];
}

float Tally::Worth(Microseconds time) const {
  const float idle = std::abs(SecondsOf(time / kTick - tick_));
  return sums_[kFlows][kLong] / (1 + idle / kWindowSeconds[kMedium]);
}

}  // namespace neuropulse
