#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "base/clock.h"

namespace neuropulse {

// The messages of the service. Only its main thread writes them.
class Log {
 public:
  using Printer = std::function<void(const std::string&)>;
  static constexpr Clock::duration kBetweenRepeats = std::chrono::minutes(1);

  explicit Log(Printer printer) : printer_(std::move(printer)) {}

  void Write(const std::string& text) const { printer_(text); }
  // Writes at most one message a minute for each topic.
  void WriteSeldom(const std::string& topic, const std::string& text) {
    const Clock::time_point now = Clock::now();
    const auto [last, is_new] = topics_.try_emplace(topic, now);
    if (!is_new && now - last->second < kBetweenRepeats) return;
    last->second = now;
    Write(text);
  }
  // Lets the topic's next message through at once.
  void ResetTopic(const std::string& topic) { topics_.erase(topic); }

 private:
  Printer printer_;
  std::map<std::string, Clock::time_point> topics_;
};

}  // namespace neuropulse
