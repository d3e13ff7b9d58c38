#pragma once

#include <chrono>
#include <optional>

#include "base/clock.h"

namespace neuropulse {

// When one incident is to be reported: soon after it opens, and then now and again if it has grown.
class Pacing {
 public:
  // The first report waits this long, so that it has more to say than five alerts.
  static constexpr Clock::duration kHold = std::chrono::seconds(2);

  bool has_news() const { return has_news_; }
  bool was_reported() const { return was_reported_; }
  void AddNews() { has_news_ = true; }

  // Each wait counts from the first call that sees it begin.
  bool IsDue(Clock::time_point now, Clock::duration repeat) {
    if (!since_ && (has_news_ || was_reported_)) since_ = now;
    return has_news_ && now - since_.value_or(now) >= (was_reported_ ? repeat : kHold);
  }

  // The news was reported, or found not to be worth it.
  void Settle(bool reported) {
    has_news_ = false;
    was_reported_ |= reported;
    since_.reset();
  }

  template <typename Archive>
  void Serialize(Archive& archive) {
    archive(has_news_, was_reported_);
  }

 private:
  bool has_news_ = false;
  bool was_reported_ = false;
  std::optional<Clock::time_point> since_;
};

}  // namespace neuropulse
