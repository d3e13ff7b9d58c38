#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "telemetry/metrics.h"

namespace neuropulse {

// Makes the service unhealthy while a source gives input, and none of it can be used.
class ContentCheck {
 public:
  // It takes `before_any` unusable inputs in a row, or `after_some` once one was usable.
  ContentCheck(std::string source, size_t before_any, size_t after_some)
      : source_(std::move(source)), limit_(before_any), after_some_(after_some) {}

  void AddUsable() {
    unusable_ = 0;
    limit_ = after_some_;
  }
  void AddUnusable(std::string_view cause) {
    if (unusable_++ < limit_ && !cause.empty()) cause_ = cause;
  }

  void Publish(Metrics& metrics) const {
    const std::string what = "the content of " + source_;
    if (unusable_ < limit_) return metrics.ClearHealthError(what);
    metrics.SetHealthError(what,
                           fmt::format("{}: its latest input cannot be used: {}", source_, cause_));
  }

 private:
  std::string source_;
  size_t limit_;
  size_t after_some_;
  size_t unusable_ = 0;
  std::string cause_ = "it holds no flow";
};

}  // namespace neuropulse
