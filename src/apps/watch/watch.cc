#include "apps/watch/watch.h"

#include <csignal>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

#include "apps/watch/interface_source.h"
#include "apps/watch/kafka/kafka.h"
#include "apps/watch/log_reading.h"
#include "apps/watch/netflow_source.h"
#include "apps/watch/table_analyst.h"
#include "base/fail.h"
#include "io/privileges.h"
#include "io/text.h"
#include "outputs/monitor/monitor.h"

namespace neuropulse {
namespace {

constexpr std::chrono::milliseconds kWait(200);
constexpr std::chrono::milliseconds kBetweenTicks(100);

// They wait until they are asked for, in every thread that starts later too.
class Signals {
 public:
  Signals() {
    sigemptyset(&set_);
    for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&set_, signal);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
  }

  // 0 if none has come.
  int Next() const {
    const timespec no_wait{};
    return std::max(sigtimedwait(&set_, nullptr, &no_wait), 0);
  }

 private:
  sigset_t set_{};
};

struct Rules {
  explicit Rules(const WatchSettings& settings)
      : model(settings.model.empty() ? Model::BuiltIn() : Model::Load(settings.model)) {
    for (const std::string& rule : settings.allow) allow.Add(rule, settings.Where("allow"));
    for (const std::string& path : settings.allow_list) allow.Load(path);
  }

  Model model;
  AllowList allow;
};

class Service {
 public:
  Service(WatchSettings settings, const Rules& rules, const Log::Printer& printer)
      : settings_(std::move(settings)), metrics_(printer), outbox_(settings_, metrics_) {
    OpenSource(rules.model);
    if (!settings_.metrics.empty()) monitor_.emplace(settings_.metrics, settings_.Where("metrics"));
    const bool drops = !settings_.interface.empty() || !settings_.user.empty();
    const std::string user = drops ? DropPrivileges(settings_.user) : "";

    analyst_->SetModel(rules.model, rules.allow);
    outbox_.Start();
    const std::string watched = source_->Start();
    if (monitor_) {
      monitor_->Publish(metrics_.status());
      monitor_->Start();
      metrics_.log().Write("metrics are at " + monitor_->url() + "/metrics");
    }
    metrics_.log().Write("watching " + watched + (user.empty() ? "" : ", as the user " + user));
  }

  void Step() {
    if (outbox_.is_full()) {
      metrics_.log().WriteSeldom(
          "pause", "warning: reading is paused until the outputs take what is waiting");
      std::this_thread::sleep_for(kWait);
    } else {
      source_->Read(kWait);
    }
    const Clock::time_point now = Clock::now();
    if (now - ticked_at_ < kBetweenTicks && !outbox_.is_full()) return;
    ticked_at_ = now;
    source_->Tick(now);
    analyst_->Tick(now);
    outbox_.Pump();
    source_->Checkpoint(now, /*is_last=*/false);
    metrics_.LogDrops(now);
    if (monitor_) monitor_->Publish(metrics_.status());
  }

  void Reload(const std::function<WatchSettings()>& load) {
    outbox_.Reopen();
    try {
      const WatchSettings settings = load();
      const Rules rules(settings);
      analyst_->SetModel(rules.model, rules.allow);
      ++metrics_.status().reloads;
      metrics_.log().Write("reloaded " +
                           (settings.model.empty() ? "the built-in model" : settings.model));
    } catch (const Error& error) {
      ++metrics_.status().refused_reloads;
      metrics_.log().Write(fmt::format(
          "warning: the reload is refused, and the model that was in use stays: {}", error.what()));
    }
  }

  // Takes what has arrived by now. Input that never pauses must not hold up the stop.
  void ReadRest() {
    const Clock::time_point deadline =
        Clock::now() + std::chrono::seconds(source_->can_resume() ? 1 : 5);
    for (const std::chrono::milliseconds wait : {kWait, {}}) {
      while (!outbox_.is_full() && Clock::now() < deadline && source_->Read(wait)) {
      }
    }
  }

  void Finish() {
    source_->Finish();
    analyst_->Flush();
    const bool is_delivered = outbox_.Drain(std::chrono::seconds(5));
    const Clock::time_point now = Clock::now();
    source_->Checkpoint(now, /*is_last=*/true);
    source_->Tick(now);
    metrics_.LogDrops(now, /*is_last=*/true);
    const Status& status = metrics_.status();
    size_t incidents = 0;
    for (const auto& [name, count] : status.incidents) incidents += count;
    metrics_.log().Write(fmt::format("stopped. Records: {}. Incidents: {}.", Count(status.records),
                                     Count(incidents)));
    if (is_delivered) return;
    for (const Message& message : outbox_.Undelivered())
      metrics_.log().Write("undelivered: " + message.text.substr(0, message.text.size() - 1));
    Fail("an output did not take all that was waiting{}",
         source_->can_resume() ? "; the next start sends it again" : "");
  }

 private:
  void OpenSource(const Model& model) {
    const ServiceContext service{settings_, metrics_, outbox_};
    if (!settings_.follow.empty() && !model.is_traffic()) {
      const auto analyst = std::make_shared<TableAnalyst>(service);
      analyst_ = analyst;
      source_ = OpenFollower(service, analyst);
      return;
    }
    const auto analyst = std::make_shared<TrafficAnalyst>(service);
    analyst_ = analyst;
    source_ = !settings_.follow.empty() ? OpenFollower(service, MakeLogReading(service, *analyst))
              : !settings_.interface.empty() ? OpenInterface(service, *analyst)
              : !settings_.netflow.empty()   ? OpenNetflow(service, *analyst)
                                             : OpenKafkaSource(service, *analyst);
  }

  WatchSettings settings_;
  Metrics metrics_;
  Outbox outbox_;
  std::shared_ptr<Analyst> analyst_;
  std::unique_ptr<Source> source_;
  std::optional<Monitor> monitor_;
  Clock::time_point ticked_at_;
};

}  // namespace

void Watch(const std::function<WatchSettings()>& load, const Log::Printer& printer) {
  const Signals signals;
  const WatchSettings settings = load();
  Service service(settings, Rules(settings), printer);
  std::exception_ptr failure;
  try {
    for (int signal = 0; signal == 0 || signal == SIGHUP; signal = signals.Next()) {
      if (signal == SIGHUP) service.Reload(load);
      service.Step();
    }
    service.ReadRest();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  service.Finish();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace neuropulse
