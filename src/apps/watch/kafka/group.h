#pragma once

#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/watch/kafka/client.h"

namespace neuropulse::kafka {

// What is committed for a partition.
struct Commit {
  int64_t offset = -1;  // Of the next message.
  std::string note;

  bool operator==(const Commit&) const = default;
};
using Commits = std::map<Partition, Commit>;
using Starts = std::map<Partition, int64_t>;

// What the brokers know of a partition.
struct Extent {
  Partition partition;
  int64_t low = 0;
  int64_t high = 0;
  Commit committed = {};
};

// A worker's place in a consumer group. The group shares out the partitions of the first topic, and
// keeps the offsets of all. No message is fetched here, since a partition that is given to a worker
// may stand for several.
class Group final : public Client {
 public:
  // Poll() calls it with the numbers of the partitions that are gained or given up.
  using Change = std::function<void(bool is_gain, const std::vector<int32_t>& numbers)>;

  Group(const WatchSettings& settings, std::string name, Metrics& metrics, Change change);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  void Join();
  void Poll();
  const std::string& name() const { return name_; }

  // Asks again how many partitions each topic has. Returns whether a broker answered.
  bool CountPartitions();
  // In the order of topics(). One that does not exist has 0, and gives a health error.
  const std::vector<int32_t>& counts() const { return counts_; }
  // Nothing if a broker does not answer. A partition with no usable commit gets one by
  // auto.offset.reset.
  std::optional<std::vector<Extent>> Find(std::span<const Partition> partitions) const;
  // With auto.offset.reset = latest, it notes once where this group stands in every partition.
  // Returns whether the brokers answered.
  bool NoteStarts();
  // From now on, "latest" means what `first` has noted. A partition that is newer is read whole.
  void StartWith(const Group& first) { given_starts_ = first.own_starts_; }

  // Commits what has changed. One that fails costs only repeats, and is sent again.
  void Send(const Commits& commits);
  // The same, and waits for the answers.
  void SendAndWait(const Commits& commits);
  // If so, another worker may have taken over, and nothing must be committed.
  bool has_lost_all() const { return rd_kafka_assignment_lost(get()) != 0; }

 private:
  void Rebalance(bool is_gain, const rd_kafka_topic_partition_list_t& list) noexcept;
  bool TakeAnswer(int wait_ms);
  int64_t StartOf(const Extent& extent) const;
  void Complain(const std::string& what, std::string_view cause);

  std::string name_;
  Metrics& metrics_;
  Change change_;
  bool starts_at_end_ = false;
  std::optional<Starts> own_starts_;
  std::optional<Starts> given_starts_;
  std::vector<int32_t> counts_ = std::vector<int32_t>(topics().size());

  // What may have a health error, besides the brokers.
  std::string joining_ = "joining the Kafka group " + name_;
  std::string committing_ = "committing to the Kafka group " + name_;

  Commits sent_;
  Queue answers_;
  size_t unanswered_ = 0;

  std::exception_ptr failure_;
  bool is_closing_ = false;
};

}  // namespace neuropulse::kafka
