#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "apps/watch/watch_settings.h"
#include "neuropulse/flows.h"
#include "outputs/sinks/sink.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// Holds each line until every output has taken it. One that fails does not hold up the others.
class Outbox {
 public:
  // Opens the outputs. Throws Error.
  Outbox(const WatchSettings& settings, Metrics& metrics);

  void Start();
  void Reopen();

  void AddReport(const std::string& class_name, bool is_update, const Message& message);
  void AddFlow(const Flow& flow);
  // For a report that was counted before.
  void Post(const Message& message);

  // Throws SinkClosed.
  void Pump();
  // Pumps until it is empty, for at most that long. Returns whether it is.
  bool Drain(Clock::duration limit);

  bool is_empty() const;
  // Then the source must wait.
  bool is_full() const;
  // The reports that some output lacks.
  const std::deque<Message>& Undelivered() const;
  bool holds_flows() const {
    return channels_.back().takes_flows && !channels_.back().waiting.empty();
  }

 private:
  struct Channel {
    std::string name;
    std::unique_ptr<Sink> sink;
    bool takes_flows = false;
    std::deque<Message> waiting = {};
    Clock::time_point moved_at = {};
    Clock::time_point retry_at = {};
  };

  void Pump(Channel& channel);

  Metrics& metrics_;
  std::vector<Channel> channels_;
};

}  // namespace neuropulse
