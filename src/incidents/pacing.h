#pragma once

#include <chrono>
#include <optional>

#include "base/clock.h"

namespace neuropulse {

// When one incident is to be reported: soon after it opens, and then now and again if it has grown.
struct Pacing {
  // The first report waits this long, so that it has more to say than five alerts.
  static constexpr Clock::duration kHold = std::chrono::seconds(2);

  bool has_news = false;
  bool was_reported = false;
  std::optional<Clock::time_point> waits_since = {};

  // Each wait counts from the first call that sees it begin.
  bool IsDue(Clock::time_point now, Clock::duration repeat) {
    if (!waits_since && (has_news || was_reported)) waits_since = now;
    return has_news && now - waits_since.value_or(now) >= (was_reported ? repeat : kHold);
  }
};

}  // namespace neuropulse
