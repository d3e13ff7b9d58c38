#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "apps/watch/follow_cursor.h"
#include "apps/watch/source.h"
#include "sources/live/follow/log_tail.h"

namespace neuropulse {

// Parses a followed file's lines for a processor.
class LineParsing : public LineSink {
 public:
  virtual std::string_view kind() const = 0;
  // The processor has its model by now.
  virtual void Start(Store& /*store*/) {}
  // If not, the file is ahead of another source.
  virtual bool WantsLines() { return true; }
  virtual void AfterRead(bool /*has_more*/) {}
  virtual void Review(Clock::time_point now) = 0;  // Several times a second.
  // Passes on what it holds.
  virtual void Finish() {}

  virtual bool can_save() const { return true; }
  virtual void Save(FollowCursor& cursor, Store& store) = 0;
  virtual void OnSaved() {}
  virtual void Load(const FollowCursor& cursor) = 0;
  // For a released state, which has no marks of what it has read.
  virtual void MarkAsRead(const std::string& /*path*/, size_t /*lines*/) {}
};

// It takes up the state of release 0.1.0, whose
// candidates for incidents are known by `classes`.
std::unique_ptr<Source> OpenFollower(const ServiceContext& service, const FollowedLog& log,
                                     std::shared_ptr<LineParsing> parsing, Processor& processor,
                                     std::vector<std::string> classes);

}  // namespace neuropulse
