#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "apps/watch/kafka/shard.h"

namespace neuropulse::kafka {

// A worker's work for one group. Partition N of the first topic stands for shard N.
class Member {
 public:
  enum Role : uint8_t {
    kKeyed,    // A shard is the partition of its number in each topic.
    kKeyless,  // Shard 0 is all partitions, and there is no other.
  };

  Member(const ServiceContext& service, TrafficProcessor& processor, CheckedParser& parser,
         Role role);

  void Start() { group_.Join(); }
  // For the messages that `first` has passed over.
  void StartWith(const Member& first) {
    group_.StartWith(first.group_);
    Start();
  }
  // As those of Source.
  bool Read();
  void Tick(Clock::time_point now);
  void Finish();
  void Acknowledge(Clock::time_point now, bool is_last);

  const Group& group() const { return group_; }
  // Why the brokers cannot be reached, if so.
  const std::string& health_error() const { return health_error_; }
  // Whether it has passed over a message without a key.
  bool has_left_keyless() const;

 private:
  struct Layout {
    std::vector<Partition> partitions;
    Selection selection;

    bool operator==(const Layout&) const = default;
  };

  void Change(bool is_gain, const std::vector<int32_t>& numbers);
  std::map<int32_t, Layout> Plan() const;
  void CloseUnplanned();
  bool OpenPlanned();
  Commits Progress() const;

  ServiceContext service_;
  TrafficProcessor& processor_;
  CheckedParser& parser_;
  Role role_;
  Group group_;
  std::set<int32_t> owned_;
  std::shared_ptr<Fetcher> fetcher_;
  std::map<int32_t, Layout> layouts_;  // Of the shards that are open.
  std::map<int32_t, Shard> shards_;
  std::string health_error_;
  Clock::time_point plan_at_ = Clock::now() + std::chrono::seconds(1);
  size_t unanswered_ = 0;  // Plans in a row.
  bool is_stopping_ = false;

  Commits noted_;
  Clock::time_point noted_at_;
};

}  // namespace neuropulse::kafka
