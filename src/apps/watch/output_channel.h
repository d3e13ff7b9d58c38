#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "apps/watch/watch_settings.h"
#include "outputs/sinks/sink.h"
#include "telemetry/metrics.h"

namespace neuropulse {

// One output, with the lines that are on their way to it.
struct OutputChannel {
  // A failure is a health error, and is tried again each second. Returns how many it has delivered.
  // Throws SinkClosed.
  size_t Pump(Metrics& metrics);
  void Reopen(Metrics& metrics);

  std::string name;
  std::unique_ptr<Sink> sink;
  std::deque<Message> waiting = {};
  bool is_failing = false;
  Clock::time_point moved_at = Clock::now();
  Clock::time_point retry_at = {};
};

// Those for reports. Throws Error, also if any output is a file that the service reads or writes
// already.
std::vector<OutputChannel> OpenOutputs(const WatchSettings& settings, Metrics& metrics);

// An output's name in the store. That of a file is its absolute path.
std::string OutputKey(const std::string& name);

}  // namespace neuropulse
