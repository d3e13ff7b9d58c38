#pragma once

#include <librdkafka/rdkafka.h>

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "apps/watch/watch_settings.h"
#include "telemetry/metrics.h"

namespace neuropulse::kafka {

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
using Received = std::unique_ptr<rd_kafka_message_t, Destroyer<rd_kafka_message_destroy>>;
using Partitions = std::unique_ptr<rd_kafka_topic_partition_list_t,
                                   Destroyer<rd_kafka_topic_partition_list_destroy>>;
using Queue = std::unique_ptr<rd_kafka_queue_t, Destroyer<rd_kafka_queue_destroy>>;
using Topic = std::unique_ptr<rd_kafka_topic_t, Destroyer<rd_kafka_topic_destroy>>;

struct Partition {
  std::string topic;
  int32_t number = 0;

  auto operator<=>(const Partition&) const = default;
};

// A producer or a consumer. Its callbacks run on the thread that polls it. No value of a setting
// for TLS or SASL gets into a message. Failures throw Error.
class Client {
 public:
  using Properties = std::initializer_list<std::pair<const char*, const char*>>;

  // The URL is kafka://HOST:PORT[,HOST:PORT...]/TOPIC[,TOPIC...]. The user's properties may change
  // `defaults`, and not `fixed`.
  Client(std::string_view url, const std::string& where, const WatchSettings& settings,
         Properties defaults, Properties fixed, Metrics& metrics);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // For more callbacks, before Start(). Each gets this client as its `opaque`.
  rd_kafka_conf_t* conf() { return conf_.get(); }
  void Start(rd_kafka_type_t type);

  rd_kafka_t* get() const { return handle_.get(); }
  const std::string& url() const { return url_; }
  const std::vector<std::string>& topics() const { return topics_; }

  // The last thing that went wrong with the brokers, until one of them answers.
  const std::string& health_error() const { return health_error_; }
  void ClearHealthError() { health_error_.clear(); }
  // Whether there is none. While there is, this asks a broker now and then.
  bool Recovers();

 protected:
  // Callbacks may use a derived class's members, so that calls this first.
  void Stop() { handle_.reset(); }
  // In its place, when the process is about to end.
  void Abandon() { std::ignore = handle_.release(); }
  ~Client() = default;

 private:
  static void Destroy(rd_kafka_t* handle) {
    rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  }

  void Log(int level, std::string_view facility, std::string_view text);
  std::string Redacted(std::string_view text) const;

  std::string url_;
  std::vector<std::string> topics_;
  Metrics& metrics_;
  std::vector<std::string> secrets_;
  std::string health_error_;
  Clock::time_point next_question_;
  std::unique_ptr<rd_kafka_conf_t, Destroyer<rd_kafka_conf_destroy>> conf_{rd_kafka_conf_new()};
  std::unique_ptr<rd_kafka_t, Destroyer<Destroy>> handle_;
};

}  // namespace neuropulse::kafka
