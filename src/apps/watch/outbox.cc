#include "apps/watch/outbox.h"

#include <algorithm>
#include <filesystem>
#include <thread>

#include "apps/watch/kafka/kafka.h"
#include "base/fail.h"
#include "outputs/report.h"

namespace neuropulse {
namespace {

constexpr size_t kMostParcels = 1000;
constexpr size_t kParcelOfFlowsBytes = 16'384;

// It must be no file that the service reads, or writes already.
void Claim(const std::string& path, std::vector<std::string>& taken) {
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

Outbox::Outbox(const WatchSettings& settings, Metrics& metrics) : metrics_(metrics) {
  constexpr std::string_view kSyslog = "syslog://";
  const std::string where = settings.Where("output");
  std::vector<std::string> taken = settings.allow_list;
  taken.insert(taken.end(), {settings.follow, settings.model, settings.file});
  if (settings.output.empty()) Fail("{}: incidents need an output", where);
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
      Claim(name, taken);
      sink = OpenFileSink(name, Durability::kOnDisk);
    }
    channels_.push_back({name == "-" ? "standard output" : name, std::move(sink)});
  }
  if (settings.flows.empty()) return;
  Claim(settings.flows, taken);
  channels_.push_back({settings.flows, OpenFileSink(settings.flows, Durability::kInCache), true});
}

void Outbox::Start() {
  for (const Channel& channel : channels_) channel.sink->Start();
}

void Outbox::Reopen() {
  for (Channel& channel : channels_) {
    try {
      channel.sink->Reopen();
      channel.retry_at = {};
    } catch (const Error& error) {
      metrics_.log().Write(
          fmt::format("warning: {}; lines go on to the file that was open", error.what()));
    }
  }
}

void Outbox::AddReport(const std::string& class_name, bool is_update, const Message& message) {
  if (!is_update) ++metrics_.status().incidents[class_name];
  Post(message);
}

void Outbox::Post(const Message& message) {
  for (Channel& channel : channels_) {
    if (channel.takes_flows) continue;
    if (channel.waiting.empty()) channel.moved_at = Clock::now();
    channel.waiting.push_back(message);
    ++metrics_.status().undelivered;
  }
}

void Outbox::AddFlow(const Flow& flow) {
  Channel& channel = channels_.back();
  if (!channel.takes_flows) return;
  if (!channel.waiting.empty() && channel.waiting.back().text.size() >= kParcelOfFlowsBytes) {
    Pump(channel);
    channel.waiting.emplace_back();
  } else if (channel.waiting.empty()) {
    channel.moved_at = Clock::now();
    channel.waiting.emplace_back();
  }
  channel.waiting.back().text += ToJson(flow);
}

void Outbox::Pump(Channel& channel) {
  constexpr Clock::duration kPatience = std::chrono::seconds(5);
  const Clock::time_point now = Clock::now();
  if (now < channel.retry_at) return;
  const size_t before = channel.waiting.size();
  std::string cause;
  try {
    before == 0 ? channel.sink->Idle() : channel.sink->Deliver(channel.waiting);
  } catch (const Error& error) {
    cause = error.what();
    channel.retry_at = now + std::chrono::seconds(1);
  }
  const size_t delivered = before - channel.waiting.size();
  const bool has_moved = delivered > 0 || before == 0;
  if (has_moved) channel.moved_at = now;
  if (cause.empty() && now - channel.moved_at > kPatience) cause = "it takes nothing";
  if (!cause.empty()) {
    metrics_.SetHealthError(channel.name, fmt::format("{}: {}; its lines are kept, and tried again",
                                                      channel.name, cause));
  } else if (has_moved) {
    metrics_.ClearHealthError(channel.name);
  }
  if (channel.takes_flows) return;
  metrics_.status().delivered += delivered;
  metrics_.status().undelivered -= delivered;
}

void Outbox::Pump() {
  for (Channel& channel : channels_) Pump(channel);
}

bool Outbox::Drain(Clock::duration limit) {
  const Clock::time_point deadline = Clock::now() + limit;
  for (Pump(); !is_empty() && Clock::now() < deadline; Pump())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return is_empty();
}

bool Outbox::is_empty() const {
  return std::ranges::all_of(channels_,
                             [](const Channel& channel) { return channel.waiting.empty(); });
}

bool Outbox::is_full() const {
  return std::ranges::any_of(
      channels_, [](const Channel& channel) { return channel.waiting.size() >= kMostParcels; });
}

// Each output gets the same reports, so the one that lacks most lacks all that any does.
const std::deque<Message>& Outbox::Undelivered() const {
  return std::ranges::max_element(channels_, {},
                                  [](const Channel& channel) {
                                    return channel.takes_flows ? 0 : channel.waiting.size();
                                  })
      ->waiting;
}

}  // namespace neuropulse
