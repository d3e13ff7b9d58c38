#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "apps/watch/checked_parser.h"
#include "apps/watch/kafka/fetcher.h"
#include "apps/watch/kafka/group.h"
#include "apps/watch/kafka/sensor_set.h"

namespace neuropulse::kafka {

// Which messages are read. The others are left to another group.
struct Selection {
  bool keyed = false;
  bool keyless = false;

  bool operator==(const Selection&) const = default;
};

// The rows of one partition, parsed far enough ahead to know their time. The *old* ones are from
// before the commit, and only rebuild what another worker knew.
class Stream {
 public:
  Stream(const ServiceContext& service, const Extent& extent, Selection selection,
         CheckedParser& parser);

  // Goes on where it was, with another fetcher.
  void Fetch(std::shared_ptr<Fetcher> fetcher);
  // Parses what has come, as far as it needs to and `bytes` allows, which it lowers.
  void Fill(int64_t& bytes);
  // The rows of its first message go to `sensors`, or nowhere if that is null.
  void Pop(SensorSet* sensors);

  bool has_rows() const { return !rows_.empty(); }
  // When the first of them has its turn.
  Microseconds time() const { return time_; }
  // Whether the others must wait for messages that are on their way to it.
  bool is_awaited() const { return is_awaited_; }
  // Of the first message that has not been passed on.
  int64_t offset() const { return rows_.empty() ? next_ : messages_.front().offset; }
  bool is_old() const { return offset() < committed_; }
  // Whether it is yet to give its first old row, and the partition has older ones that are left
  // out.
  bool starts_later() const { return is_cut_ && is_old(); }
  bool has_left_keyless() const { return has_left_keyless_; }

  const Partition& partition() const { return partition_; }
  // Adds its backlog and lag.
  void Publish(Status& status) const;

 private:
  struct Parsed {
    int64_t offset;
    std::string key;
    size_t rows;
  };

  void Take(const rd_kafka_message_t& message);
  void CountGap(int64_t offset);
  void Parse(const rd_kafka_message_t& message);

  Metrics& metrics_;
  Partition partition_;
  std::string name_;
  Selection selection_;
  CheckedParser& parser_;
  std::unique_ptr<Feed> feed_;

  std::deque<FlowUpdate> rows_;
  std::deque<Parsed> messages_;
  Microseconds time_{};

  int64_t committed_;
  int64_t next_;  // To be fetched.
  int64_t high_;
  bool is_cut_;
  bool is_awaited_ = false;
  bool has_error_ = false;
  bool has_left_keyless_ = false;
  std::optional<Clock::time_point> empty_since_;  // While nothing comes.
  std::optional<Microseconds> written_at_;        // Of the last new message.
};

}  // namespace neuropulse::kafka
