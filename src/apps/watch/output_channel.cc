#include "apps/watch/output_channel.h"

#include <algorithm>
#include <filesystem>

#include "apps/watch/kafka/kafka.h"
#include "base/fail.h"

namespace neuropulse {
namespace {

void ClaimPath(const std::string& path, std::vector<std::string>& taken) {
  const auto full = [](const std::string& name) {
    std::error_code ignored;
    return name == "-" ? name
                       : std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored),
                                                           ignored)
                             .string();
  };
  if (path.empty()) Fail("an output needs a name");
  if (std::ranges::any_of(taken, [&](const std::string& other) {
        return !other.empty() && full(other) == full(path);
      }))
    Fail("{}: it is also an input, or another output", path);
  taken.push_back(path);
}

}  // namespace

std::string OutputKey(const std::string& name) {
  const bool is_file = name != "-" && name != "syslog" && name.find("://") == std::string::npos;
  return is_file ? std::filesystem::absolute(name).lexically_normal().string() : name;
}

std::vector<OutputChannel> OpenOutputs(const WatchSettings& settings, Metrics& metrics) {
  constexpr std::string_view kSyslog = "syslog://";
  const std::string where = settings.Where("output");
  std::vector<std::string> taken = settings.allow_list;
  for (const FollowedLog& log : settings.FollowedLogs()) taken.push_back(log.path);
  taken.insert(taken.end(), {settings.model, settings.file});
  if (settings.output.empty()) Fail("{}: incidents need an output", where);
  if (!settings.flows.empty()) ClaimPath(settings.flows, taken);
  std::vector<OutputChannel> channels;
  channels.reserve(settings.output.size());
  for (const std::string& name : settings.output) {
    std::unique_ptr<Sink> sink;
    if (name.starts_with(kKafkaScheme)) {
      sink = OpenKafkaSink(name, settings, metrics);
    } else if (name == "syslog" || name.starts_with(kSyslog)) {
      sink = OpenSyslogSink(name.size() > kSyslog.size() ? name.substr(kSyslog.size()) : "/dev/log",
                            where);
    } else if (name.find("://") != std::string::npos) {
      Fail("{}: a URL starts with kafka:// or syslog://", where);
    } else {
      ClaimPath(name, taken);
      sink = OpenFileSink(name, Durability::kOnDisk);
    }
    channels.push_back({name == "-" ? "standard output" : name, std::move(sink)});
  }
  return channels;
}

size_t OutputChannel::Pump(Metrics& metrics) {
  constexpr Clock::duration kPatience = std::chrono::seconds(5);
  const Clock::time_point now = Clock::now();
  if (now < retry_at) return 0;
  const size_t before = waiting.size();
  std::string cause;
  try {
    before == 0 ? sink->Idle() : sink->Deliver(waiting);
  } catch (const Error& error) {
    cause = error.what();
    retry_at = now + std::chrono::seconds(1);
  }
  const bool has_moved = waiting.size() < before || before == 0;
  if (has_moved) moved_at = now;
  if (cause.empty() && now - moved_at > kPatience) cause = "it takes nothing";
  if (!cause.empty()) {
    is_failing = true;
    metrics.SetHealthError(name,
                           fmt::format("{}: {}; its lines are kept, and tried again", name, cause));
  } else if (has_moved) {
    is_failing = false;
    metrics.ClearHealthError(name);
  }
  return before - waiting.size();
}

void OutputChannel::Reopen(Metrics& metrics) {
  try {
    sink->Reopen();
    retry_at = {};
  } catch (const Error& error) {
    metrics.log().Write(
        fmt::format("warning: {}; lines go on to the file that was open", error.what()));
  }
}

}  // namespace neuropulse
