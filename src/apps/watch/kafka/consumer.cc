#include <list>

#include "apps/watch/kafka/kafka.h"
#include "apps/watch/kafka/member.h"

namespace neuropulse {
namespace kafka {
namespace {

// Every worker is in the group for messages with a key. One that meets a message without also joins
// the group for those, so a topic with keys is never fetched twice.
class Consumer final : public Source {
 public:
  Consumer(const ServiceContext& service, TrafficProcessor& processor)
      : service_(service), processor_(processor) {
    members_.emplace_back(service, processor, parser_, Member::kKeyed);
  }

  Store::Source identity() const override { return service_.state.Identify({name()}); }

  std::string Start(Store& /*store*/) override {
    members_.front().Start();
    return name();
  }

  bool Read() override {
    bool has_more = false;
    for (Member& member : members_) has_more |= member.Read();
    if (members_.size() == 1 && members_.front().has_left_keyless())
      members_.emplace_back(service_, processor_, parser_, Member::kKeyless)
          .StartWith(members_.front());
    return has_more;
  }

  void Tick(Clock::time_point now) override {
    std::string error;
    for (Member& member : members_) {
      member.Tick(now);
      if (error.empty()) error = member.health_error();
    }
    Metrics& metrics = service_.metrics;
    error.empty()
        ? metrics.ClearHealthError(url())
        : metrics.SetHealthError(url(), fmt::format("{}: {}; it is tried again", url(), error));
    parser_.Publish();
  }

  bool can_resume() const override { return true; }

  void Finish() override {
    for (Member& member : members_) member.Finish();
  }

  void Acknowledge(Clock::time_point now, bool is_last) override {
    for (Member& member : members_) member.Acknowledge(now, is_last);
  }

 private:
  const std::string& url() const { return members_.front().group().url(); }
  std::string name() const {
    return fmt::format("{} in the group {}", url(), service_.settings.group);
  }

  ServiceContext service_;
  TrafficProcessor& processor_;
  CheckedParser parser_{service_.settings.kafka, {.tolerance = 100}, service_.metrics};
  std::list<Member> members_;
};

}  // namespace
}  // namespace kafka

std::unique_ptr<Source> OpenKafkaSource(const ServiceContext& service,
                                        TrafficProcessor& processor) {
  return std::make_unique<kafka::Consumer>(service, processor);
}

}  // namespace neuropulse
