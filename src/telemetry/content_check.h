#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "telemetry/metrics.h"

namespace neuropulse {

// Makes the service unhealthy while most of a source's input cannot be used.
class ContentCheck {
 public:
  static constexpr size_t kMostOthers = 1000;

  // The unusable inputs must be `before_any` ahead of the usable ones, or `after_some` once one was
  // usable.
  ContentCheck(std::string source, size_t before_any, size_t after_some)
      : source_(std::move(source)), limit_(before_any), after_some_(after_some) {}

  void AddUsable() {
    lead_ = has_usable_ && lead_ > 0 ? lead_ - 1 : 0;
    has_usable_ = true;
    limit_ = after_some_;
  }
  void AddUnusable(std::string_view cause) {
    constexpr size_t kUsableToRecover = 10;
    if (lead_ < limit_ && !cause.empty()) cause_ = cause;
    lead_ = std::min(lead_ + 1, limit_ + kUsableToRecover - 1);
  }
  // For input that is expected beside the usable one, and is of no use without it.
  void AddOther(std::string_view cause) {
    if (has_usable_) return;
    if (++others_ > kMostOthers) return AddUnusable(cause);
    if (others_ > 1) return;
    other_cause_ = cause;
    warn_at_ = Clock::now() + std::chrono::seconds(2);
  }
  bool has_usable() const { return has_usable_; }

  void Publish(Metrics& metrics) {
    if (!has_usable_ && warn_at_ && Clock::now() > *warn_at_) {
      warn_at_.reset();
      metrics.log().Write(
          fmt::format("warning: {}: nothing can be used so far: {}", source_, other_cause_));
    }
    const std::string what = "the content of " + source_;
    if (lead_ < limit_) return metrics.ClearHealthError(what);
    metrics.SetHealthError(what,
                           fmt::format("{}: its latest input cannot be used: {}", source_, cause_));
  }

 private:
  std::string source_;
  size_t limit_;
  size_t after_some_;
  size_t lead_ = 0;
  bool has_usable_ = false;
  std::string cause_ = "it holds no flow";
  size_t others_ = 0;
  std::string other_cause_;
  std::optional<Clock::time_point> warn_at_;
};

}  // namespace neuropulse
