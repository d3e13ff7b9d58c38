#pragma once

#include <chrono>
#include <string>

#include "apps/watch/processor.h"

namespace neuropulse {

// The service rests this long when no source has more.
inline constexpr std::chrono::milliseconds kIdleWait(100);

// Gives a processor what it reads. Whatever needs privileges is done when the source is made.
class Source {
 public:
  virtual ~Source() = default;

  // Its name in the store.
  virtual Store::Source identity() const = 0;
  // Threads may start here, and no earlier. Returns what it is watching, if anything yet, for a
  // message.
  virtual std::string Start(Store& store) = 0;
  // Reads for a moment, and never waits. Returns whether there is more at once. An Error ends the
  // service.
  virtual bool Read() = 0;
  // What ends the rest when it can be read, for a source whose buffer could fill meanwhile.
  virtual int descriptor() const { return -1; }
  // Several times a second, also while reading is paused. It adds its backlog and lag to the
  // status.
  virtual void Tick(Clock::time_point now) = 0;
  // Whether it can go on after a restart from where it stopped. If not, it is read to its end.
  virtual bool can_resume() const { return false; }
  // Passes on all that it holds.
  virtual void Finish() {}

  enum class Saving : uint8_t { kNotNow, kAtAnyTime, kSoon };
  virtual Saving saving() const { return Saving::kAtAnyTime; }
  // Puts its cursor into a checkpoint, and returns its bytes. OnSaved() follows if the checkpoint
  // is written.
  virtual size_t Save(Store& /*store*/) { return 0; }
  virtual void OnSaved() {}
  // Every report that was due at `now` has gone to the outbox; if `is_last`, every report.
  virtual void Acknowledge(Clock::time_point /*now*/, bool /*is_last*/) {}
};

}  // namespace neuropulse
