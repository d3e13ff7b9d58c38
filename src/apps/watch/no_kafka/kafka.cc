#include "apps/watch/kafka/kafka.h"

#include "base/fail.h"

namespace neuropulse {
namespace {

[[noreturn]] void FailWithoutKafka() {
  Fail("this build has no Kafka; install librdkafka-dev, and build again");
}

}  // namespace

std::unique_ptr<Source> OpenKafkaSource(const ServiceContext& /*service*/,
                                        TrafficProcessor& /*processor*/) {
  FailWithoutKafka();
}

std::unique_ptr<Sink> OpenKafkaSink(const std::string& /*url*/, const WatchSettings& /*settings*/,
                                    Metrics& /*metrics*/) {
  FailWithoutKafka();
}

}  // namespace neuropulse
