#include "service/watch.h"

#include <csignal>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "io/text.h"
#include "service/follow/log_reading.h"
#include "service/follow/table_analyst.h"
#include "service/interface_source.h"
#include "service/kafka/kafka.h"
#include "service/monitor.h"
#include "service/netflow/netflow_source.h"
#include "service/privileges.h"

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
  Service(WatchSettings settings, const Rules& rules, const Ledger::Printer& printer)
      : settings_(std::move(settings)), ledger_(printer), outbox_(settings_, ledger_) {
    OpenSource(rules.model);
    if (!settings_.metrics.empty()) monitor_.emplace(settings_.metrics, settings_.Where("metrics"));
    const bool drops = !settings_.interface.empty() || !settings_.user.empty();
    const std::string user = drops ? DropPrivileges(settings_.user) : "";

    analyst_->SetModel(rules.model, rules.allow);
    outbox_.Start();
    const std::string watched = source_->Start();
    if (monitor_) {
      monitor_->Publish(ledger_.status());
      monitor_->Start();
      ledger_.Say("metrics are at " + monitor_->url() + "/metrics");
    }
    ledger_.Say("watching " + watched + (user.empty() ? "" : ", as the user " + user));
  }

  void Step() {
    if (outbox_.is_full()) {
      ledger_.SaySeldom("pause",
                        "warning: reading is paused until the outputs take what is waiting");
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
    ledger_.SayLosses(now);
    if (monitor_) monitor_->Publish(ledger_.status());
  }

  void Reload(const std::function<WatchSettings()>& load) {
    outbox_.Reopen();
    try {
      const WatchSettings settings = load();
      const Rules rules(settings);
      analyst_->SetModel(rules.model, rules.allow);
      ++ledger_.status().reloads;
      ledger_.Say("reloaded " + (settings.model.empty() ? "the built-in model" : settings.model));
    } catch (const Error& error) {
      ++ledger_.status().refused_reloads;
      ledger_.Say(fmt::format(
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
    ledger_.SayLosses(now, /*is_last=*/true);
    const Status& status = ledger_.status();
    size_t incidents = 0;
    for (const auto& [name, count] : status.incidents) incidents += count;
    ledger_.Say(fmt::format("stopped. Records: {}. Incidents: {}.", Count(status.records),
                            Count(incidents)));
    if (is_delivered) return;
    for (const Parcel& parcel : outbox_.Undelivered())
      ledger_.Say("undelivered: " + parcel.text.substr(0, parcel.text.size() - 1));
    Fail("an output did not take all that was waiting{}",
         source_->can_resume() ? "; the next start sends it again" : "");
  }

 private:
  void OpenSource(const Model& model) {
    const Station station{settings_, ledger_, outbox_};
    if (!settings_.follow.empty() && !model.is_traffic()) {
      const auto analyst = std::make_shared<TableAnalyst>(station);
      analyst_ = analyst;
      source_ = OpenFollower(station, analyst);
      return;
    }
    const auto analyst = std::make_shared<TrafficAnalyst>(station);
    analyst_ = analyst;
    source_ = !settings_.follow.empty() ? OpenFollower(station, MakeLogReading(station, *analyst))
              : !settings_.interface.empty() ? OpenInterface(station, *analyst)
              : !settings_.netflow.empty()   ? OpenNetflow(station, *analyst)
                                             : OpenKafkaSource(station, *analyst);
  }

  WatchSettings settings_;
  Ledger ledger_;
  Outbox outbox_;
  std::shared_ptr<Analyst> analyst_;
  std::unique_ptr<Source> source_;
  std::optional<Monitor> monitor_;
  Clock::time_point ticked_at_;
};

}  // namespace

void Watch(const std::function<WatchSettings()>& load, const Ledger::Printer& printer) {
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
