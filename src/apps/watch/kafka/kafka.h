// In a build without librdkafka, both of these throw Error.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "apps/watch/source.h"
#include "outputs/sinks/sink.h"

namespace neuropulse {

class TrafficProcessor;

inline constexpr std::string_view kKafkaScheme = "kafka://";

std::unique_ptr<Source> OpenKafkaSource(const ServiceContext& service, TrafficProcessor& processor);
std::unique_ptr<Sink> OpenKafkaSink(const std::string& url, const WatchSettings& settings,
                                    Metrics& metrics);

}  // namespace neuropulse
