#pragma once

#include <memory>

#include "apps/watch/source.h"
#include "io/archive.h"
#include "sources/live/follow/log_tail.h"

namespace neuropulse {

// Takes a followed file's lines as far as reports, and holds all that must outlive a restart.
class LineReading : public LineSink {
 public:
  virtual std::string_view kind() const = 0;
  // The analyst has its model by now.
  virtual void Start() {}
  virtual void Review(Clock::time_point /*now*/) {}  // Several times a second.
  // Passes on what it holds.
  virtual void Finish() {}
  // The analyst has scored all that it was given.
  virtual void Save(Saver& saver) = 0;
  virtual void Load(Loader& loader) = 0;
};

std::unique_ptr<Source> OpenFollower(const ServiceContext& service,
                                     std::shared_ptr<LineReading> reading);

}  // namespace neuropulse
