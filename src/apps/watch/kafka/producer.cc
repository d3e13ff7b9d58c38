#include <algorithm>

#include "apps/watch/kafka/client.h"
#include "apps/watch/kafka/kafka.h"
#include "base/fail.h"

namespace neuropulse {
namespace kafka {
namespace {

// One batch is under way at a time. If any of it fails, all of it is sent again.
class Producer final : public Sink, private Client {
 public:
  Producer(const std::string& url, const WatchSettings& settings, Metrics& metrics)
      : Client(
            url, settings.Where("output"), settings,
            {{"max.in.flight", "1"}, {"allow.auto.create.topics", "true"}},
            {{"acks", "all"}, {"message.timeout.ms", "0"}, {"delivery.report.only.error", "false"}},
            metrics) {
    if (topics().size() > 1) Fail("{}: an output has one topic", settings.Where("output"));
    rd_kafka_conf_set_dr_msg_cb(
        conf(), [](rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* opaque) {
          static_cast<Producer*>(static_cast<Client*>(opaque))->Answer(message->err);
        });
  }
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer() override { Stop(); }

  void Start() override { Client::Start(RD_KAFKA_PRODUCER); }

  // A broker that is down should show before there is something to lose.
  void Idle() override {
    rd_kafka_poll(get(), 0);
    Check();
  }

  void Deliver(std::deque<Message>& waiting) override {
    constexpr int kMomentMs = 50;
    if (batch_ == 0) Send(waiting);
    rd_kafka_flush(get(), kMomentMs);
    if (unanswered_ > 0) return Check();
    const size_t sent = std::exchange(batch_, 0);
    if (const rd_kafka_resp_err_t failure = std::exchange(failure_, {}))
      Fail("{}", rd_kafka_err2str(failure));
    ClearHealthError();
    waiting.erase(waiting.begin(), waiting.begin() + sent);
  }

 private:
  void Check() {
    if (!Recovers()) Fail("{}", health_error());
  }

  void Send(const std::deque<Message>& waiting) {
    constexpr size_t kMostInBatch = 1000;
    unanswered_ = batch_ = std::min(waiting.size(), kMostInBatch);
    for (size_t i = 0; i < batch_; ++i) {
      const std::string key = std::to_string(waiting[i].incident);
      const std::string& line = waiting[i].text;
      const rd_kafka_resp_err_t error = rd_kafka_producev(
          get(), RD_KAFKA_VTYPE_TOPIC, topics()[0].c_str(), RD_KAFKA_VTYPE_MSGFLAGS,
          RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, key.data(), key.size(), RD_KAFKA_VTYPE_VALUE,
          line.data(), line.size() - 1, RD_KAFKA_VTYPE_END);
      if (error != RD_KAFKA_RESP_ERR_NO_ERROR) Answer(error);
    }
  }

  void Answer(rd_kafka_resp_err_t error) {
    --unanswered_;
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) failure_ = error;
  }

  size_t batch_ = 0;
  size_t unanswered_ = 0;
  rd_kafka_resp_err_t failure_{};
};

}  // namespace
}  // namespace kafka

std::unique_ptr<Sink> OpenKafkaSink(const std::string& url, const WatchSettings& settings,
                                    Metrics& metrics) {
  return std::make_unique<kafka::Producer>(url, settings, metrics);
}

}  // namespace neuropulse
