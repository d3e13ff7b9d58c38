#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "net/flow_update.h"

namespace neuropulse {

// The time of one sensor's traffic. Dates may be wrong and flows may be logged late, so it takes
// several flows in a row to make it jump. Nothing else guesses at such jumps.
class EventClock {
 public:
  // A flow that ended this long before the clock's time is merely late.
  static constexpr Microseconds kTolerance = std::chrono::minutes(10);

  explicit EventClock(Microseconds now = {}) : now_(now), earliest_(now) {}

  Microseconds now() const { return now_; }
  // The earliest time that it showed between the last two calls of MoveWatermark(). So a source
  // whose clock is far behind holds it back, and a jump that is soon undone does not move it.
  Microseconds watermark() const { return watermark_; }
  void MoveWatermark() { watermark_ = std::exchange(earliest_, now_); }

  // For a time that is known to have come.
  void AdvanceTo(Microseconds time) { now_ = std::max(now_, time); }

  void Observe(const FlowUpdate& update) {
    constexpr int kFlowsToStepBack = 16;
    constexpr int kFlowsToLeap = 4;
    const int count = update.is_first() ? 1 : 0;
    const bool is_ahead = update.time() > now_ + kTolerance;
    const bool is_behind = update.end() < now_ - kTolerance;
    ahead_ = is_ahead ? ahead_ + count : 0;
    behind_ = is_behind ? behind_ + count : 0;
    if (ahead_ >= kFlowsToLeap || behind_ >= kFlowsToStepBack) {
      now_ = update.time();
      earliest_ = std::min(earliest_, now_);
      ahead_ = behind_ = 0;
    } else if (!is_ahead) {
      AdvanceTo(update.time());
    }
  }

 private:
  Microseconds now_;
  Microseconds earliest_;
  Microseconds watermark_{};
  int ahead_ = 0;
  int behind_ = 0;
};

}  // namespace neuropulse
