#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "apps/watch/kafka/stream.h"

namespace neuropulse::kafka {

// Partitions that hold the rows of the same sensors. One worker reads them all, in step by time.
class Shard {
 public:
  Shard(const ServiceContext& service, TrafficProcessor& processor,
        const std::vector<Extent>& extents, Selection selection, CheckedParser& parser);

  // It comes before Read(), and again whenever the fetcher is replaced.
  void Fetch(const std::shared_ptr<Fetcher>& fetcher);
  // Returns whether there is more at once.
  bool Read();
  void Tick(Clock::time_point now);
  // Makes all reports that are waiting. If `is_last`, it ends all flows first.
  void Flush(bool is_last);
  void Close() { sensors_.Close(); }

  // Adds the offsets up to which all is scored and logged. There are none while it is rebuilding.
  void AddProgress(Commits& commits) const;
  bool has_left_keyless() const;

 private:
  std::vector<int64_t> Offsets() const;

  Metrics& metrics_;
  SensorSet sensors_;
  std::deque<Stream> streams_;
  bool has_backlog_ = false;
  // The streams' offsets at each tick, from the last before a record whose flow has not ended.
  std::deque<std::vector<int64_t>> ticked_;
  Clock::time_point gathers_since_;
  Clock::time_point next_second_;
};

}  // namespace neuropulse::kafka
