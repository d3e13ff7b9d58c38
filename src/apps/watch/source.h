#pragma once

#include <chrono>
#include <string>

#include "apps/watch/analyst.h"

namespace neuropulse {

// Gives an analyst what it reads. Whatever needs privileges is done when the source is made.
class Source {
 public:
  virtual ~Source() = default;

  // Threads may start here, and no earlier. Returns what it is watching, for a message.
  virtual std::string Start() = 0;
  // Reads for a moment, or waits that long for something to read. Returns whether there is more
  // at once. An Error ends the service.
  virtual bool Read(std::chrono::milliseconds wait) = 0;
  // Several times a second, also while reading is paused.
  virtual void Tick(Clock::time_point now) = 0;
  // Whether it can go on after a restart from where it stopped. If not, it is read to its end.
  virtual bool can_resume() const { return false; }
  // Passes on all that it holds.
  virtual void Finish() {}
  // Every report that was due at `now` has gone to the outbox; if `is_last`, every report.
  virtual void Checkpoint(Clock::time_point /*now*/, bool /*is_last*/) {}
};

}  // namespace neuropulse
