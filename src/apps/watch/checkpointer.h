#pragma once

#include <memory>
#include <span>

#include "apps/watch/source.h"

namespace neuropulse {

// Writes the sources' cursors with all that is known from before them, in one transaction. After a
// kill, a log's lines since then are read again, and give the same incidents.
class Checkpointer {
 public:
  Checkpointer(const ServiceContext& service, Store& store, Processor& processor,
               std::span<const std::unique_ptr<Source>> sources)
      : service_(service), store_(store), processor_(processor), sources_(sources) {}

  // A failure is a health error, and is tried again.
  void SaveIfDue(Clock::time_point now);
  // Does nothing while a source has no cursor to give. Throws Error.
  void Save();

 private:
  bool AnySourceSays(Source::Saving saving) const;

  ServiceContext service_;
  Store& store_;
  Processor& processor_;
  std::span<const std::unique_ptr<Source>> sources_;
  Clock::time_point saved_at_;
  Clock::time_point not_before_;
  size_t bytes_ = 0;
  uint64_t inputs_ = UINT64_MAX;  // So the first is due at once.
  uint64_t delivered_ = 0;
};

}  // namespace neuropulse
