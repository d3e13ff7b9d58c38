#pragma once

#include <memory>

#include "apps/watch/kafka/client.h"

namespace neuropulse::kafka {

// Fetches partitions, each into a queue of its own, so that they can be read in step.
class Fetcher final : public Client {
 public:
  // The queues of so many partitions share its room.
  Fetcher(const WatchSettings& settings, size_t partitions, Metrics& metrics);
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher() { Stop(); }

  // Serves its messages and errors.
  void Poll() { rd_kafka_poll(get(), 0); }
};

// The messages of one partition, from an offset on.
class Feed {
 public:
  Feed(std::shared_ptr<Fetcher> fetcher, const Partition& partition, int64_t offset);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() { rd_kafka_consume_stop(topic_.get(), partition_.number); }

  // Null if none has come. It may be an error, or the notice of the partition's end.
  Received Next() { return Received(rd_kafka_consume(topic_.get(), partition_.number, 0)); }
  // These two are negative if unknown. The first is as of the last fetch, and the second asks.
  int64_t high() const;
  int64_t FindLow() const;

 private:
  std::shared_ptr<Fetcher> fetcher_;
  Partition partition_;
  Topic topic_;
};

}  // namespace neuropulse::kafka
