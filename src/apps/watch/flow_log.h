#pragma once

#include <optional>

#include "apps/watch/output_channel.h"
#include "names/name_join.h"
#include "neuropulse/flows.h"

namespace neuropulse {

// The file that gets every flow, if the settings name one. Reading waits for one that is slow. One
// that fails loses flows, since detection must go on.
class FlowLog {
 public:
  // Throws Error.
  FlowLog(const WatchSettings& settings, Metrics& metrics);

  // The site's, which must come before Add() and outlive its use.
  void UseNames(const NameJoin& names) { names_ = &names; }
  // For a flow of the site whose end the pipeline does not see.
  void Add(const Flow& flow) { Add(flow, *names_); }
  // The same for any sensor.
  void Add(const Flow& flow, const NameJoin& names);
  // For one that the pipeline has named.
  void AddNamed(const Flow& flow);
  void Pump();
  // Pumps while it is writing, for at most that long.
  void Drain(Clock::duration limit);
  void Reopen();

  bool is_empty() const { return !channel_ || channel_->waiting.empty(); }
  // Whether it holds flows that it is about to write.
  bool is_writing() const {
    return channel_ && !channel_->waiting.empty() && !channel_->is_failing;
  }
  bool is_full() const;

 private:
  Metrics& metrics_;
  const NameJoin* names_ = nullptr;
  std::optional<OutputChannel> channel_;
};

}  // namespace neuropulse
