// In a build without librdkafka, both of these throw Error.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "service/sinks/sink.h"
#include "service/source.h"

namespace neuropulse {

class TrafficAnalyst;

inline constexpr std::string_view kKafkaScheme = "kafka://";

std::unique_ptr<Source> OpenKafkaSource(const Station& station, TrafficAnalyst& analyst);
std::unique_ptr<Sink> OpenKafkaSink(const std::string& url, const WatchSettings& settings,
                                    Ledger& ledger);

}  // namespace neuropulse
