#include "apps/watch/watch.h"

#include <fmt/ranges.h>
#include <poll.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

#include "api/site_model.h"
#include "apps/watch/checkpointer.h"
#include "apps/watch/interface_source.h"
#include "apps/watch/kafka/kafka.h"
#include "apps/watch/log_parsing.h"
#include "apps/watch/netflow_source.h"
#include "apps/watch/table_processor.h"
#include "base/fail.h"
#include "incidents/classes.h"
#include "io/posix.h"
#include "io/privileges.h"
#include "io/text.h"
#include "outputs/monitor/monitor.h"

namespace neuropulse {
namespace {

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
    if (!settings.intel.empty() && !model.is_traffic())
      Fail("{}: intel is for traffic, and this model scores tables", settings.Where("intel"));
    intel = IntelLists(settings.intel,
                       [&](const std::string& text) { warnings.push_back("warning: " + text); });
  }

  Model model;
  AllowList allow;
  IntelLists intel;
  std::vector<std::string> warnings;
};

class Service {
 public:
  Service(WatchSettings settings, const Rules& rules, const Log::Printer& printer)
      : settings_(std::move(settings)),
        state_(settings_),
        metrics_(printer),
        outbox_(settings_, metrics_),
        flow_log_(settings_, metrics_) {
    const ServiceContext service{settings_, state_, metrics_, outbox_};
    OpenSources(service, rules.model);
    if (!settings_.metrics.empty()) monitor_.emplace(settings_.metrics, settings_.Where("metrics"));
    OpenStore();
    const bool drops = !settings_.interface.empty() || !settings_.user.empty();
    const std::string user = drops ? DropPrivileges(settings_.user) : "";

    Apply(settings_, rules);
    outbox_.Start(*store_);
    processor_->Resume(*store_);
    std::vector<std::string> watched;
    for (const auto& source : sources_) watched.push_back(source->Start(*store_));
    std::erase(watched, "");
    checkpointer_ = std::make_unique<Checkpointer>(service, *store_, *processor_, sources_);
    checkpointer_->SaveIfDue(Clock::now());
    if (monitor_) {
      monitor_->Publish(metrics_.status());
      monitor_->Start();
      metrics_.log().Write("metrics are at " + monitor_->url() + "/metrics");
    }
    metrics_.log().Write(fmt::format("watching {}{}", fmt::join(watched, " and "),
                                     user.empty() ? "" : ", as the user " + user));
  }

  void Step() {
    if (is_paused())
      metrics_.log().WriteSeldom(
          "pause", "warning: reading is paused until the outputs take what is waiting");
    const bool has_more = !is_paused() && Read();
    const Clock::time_point now = Clock::now();
    if (now - ticked_at_ >= kBetweenTicks) Tick(now);
    if (has_more) return;
    int descriptor = -1;  // Only an interface has one.
    for (const auto& source : sources_) descriptor = std::max(descriptor, source->descriptor());
    IsReady(is_paused() ? -1 : descriptor, POLLIN, kIdleWait);
  }

  void Reload(const std::function<WatchSettings()>& load) {
    outbox_.Reopen();
    flow_log_.Reopen();
    try {
      const WatchSettings settings = load();
      Apply(settings, Rules(settings));
      ++metrics_.status().reloads;
      metrics_.log().Write("reloaded " + (settings.model.empty()
                                              ? "the built-in model, with the lessons in the store"
                                              : settings.model));
    } catch (const Error& error) {
      ++metrics_.status().refused_reloads;
      metrics_.log().Write(fmt::format(
          "warning: the reload is refused, and the model and the lists that were in use stay: {}",
          error.what()));
    }
  }

  // Takes what has arrived by now. Input that never pauses must not hold up the stop.
  void ReadRest() {
    constexpr std::chrono::milliseconds kOnItsWay(200);
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(can_resume() ? 1 : 5);
    for (const std::chrono::milliseconds wait : {kOnItsWay, {}}) {
      while (!is_paused() && Clock::now() < deadline && Read()) {
      }
      std::this_thread::sleep_for(wait);
    }
  }

  void Finish() {
    constexpr std::chrono::seconds kPatience(5);
    for (const auto& source : sources_) source->Finish();
    processor_->Finish();
    flow_log_.Drain(kPatience);
    const std::string failure = SaveAtStop();
    const bool is_delivered = outbox_.Drain(kPatience) && flow_log_.is_empty();
    const Clock::time_point now = Clock::now();
    for (const auto& source : sources_) {
      source->Acknowledge(now, /*is_last=*/true);
      source->Tick(now);
    }
    metrics_.LogDrops(now, /*is_last=*/true);
    const Status& status = metrics_.status();
    size_t incidents = 0;
    for (const auto& [name, count] : status.incidents) incidents += count;
    metrics_.log().Write(fmt::format("stopped. Records: {}. Incidents: {}.", Count(status.records),
                                     Count(incidents)));
    for (const Store::Report& report : outbox_.Undelivered())
      metrics_.log().Write("undelivered: " + report.line.substr(0, report.line.size() - 1));
    if (!failure.empty()) Fail("{}; the next start goes back to the checkpoint before", failure);
    if (!is_delivered)
      Fail("an output did not take all that was waiting; the next start sends the reports again");
  }

 private:
  void OpenSources(const ServiceContext& service, const Model& model) {
    const std::vector<std::string> classes = AlertNames(model.data().schema);
    const std::vector<FollowedLog> logs = settings_.FollowedLogs();
    if (!model.is_traffic() && logs.size() == 1 && settings_.SourceCount() == 1) {
      const auto table = std::make_shared<TableProcessor>(service);
      processor_ = table;
      sources_.push_back(OpenFollower(service, logs[0], table, *table, classes));
      return;
    }
    if (!model.is_traffic())
      Fail("the model was trained on a table, so it cannot score traffic, and follows one file");
    const auto traffic = std::make_shared<TrafficProcessor>(service, flow_log_);
    processor_ = traffic;
    for (const FollowedLog& log : logs)
      sources_.push_back(
          OpenFollower(service, log, MakeLogParsing(service, log, *traffic), *traffic, classes));
    if (!settings_.interface.empty()) sources_.push_back(OpenInterface(service, *traffic));
    if (!settings_.netflow.empty()) sources_.push_back(OpenNetflow(service, *traffic));
    if (!settings_.kafka.empty()) sources_.push_back(OpenKafkaSource(service, *traffic));
  }

  // Only a log cannot do without a store. So the other sources also run where there is no home.
  void OpenStore() {
    std::vector<Store::Source> names;
    for (const auto& source : sources_) names.push_back(source->identity());
    StoreOptions options = settings_.ParseStoreOptions();
    options.warn = [this](const std::string& text) {
      metrics_.log().WriteSeldom("store", "warning: " + text);
    };
    options.folder = state_.path;
    try {
      if (options.folder.empty())
        Fail("there is no home folder to keep the state in; name a folder with --state");
      store_ = std::make_unique<Store>(options, names);
    } catch (const Error& error) {
      if (!settings_.follow.empty() || state_.outputs.empty()) throw;
      options.warn(fmt::format("{}; nothing is kept for the next start", error.what()));
      options.folder.clear();
      store_ = std::make_unique<Store>(options, names);
    }
  }

  void Apply(const WatchSettings& settings, const Rules& rules) {
    processor_->SetModel(
        settings.model.empty() ? SiteModelOf(store_->SiteModel(), store_->file()) : rules.model,
        rules.allow);
    processor_->SetIntel(rules.intel);
    for (const std::string& warning : rules.warnings) metrics_.log().Write(warning);
    if (!settings.intel.empty())
      metrics_.log().Write("entries in the lists of indicators: " + Count(rules.intel.size()));
  }

  bool is_paused() const { return outbox_.is_full() || flow_log_.is_full(); }
  bool can_resume() const {
    return std::ranges::all_of(sources_, [](const auto& source) { return source->can_resume(); });
  }

  bool Read() {
    bool has_more = false;
    for (const auto& source : sources_) has_more |= source->Read();
    processor_->Step();
    return has_more;
  }

  void Tick(Clock::time_point now) {
    ticked_at_ = now;
    metrics_.status().backlog = 0;
    metrics_.status().lag_seconds = 0;
    for (const auto& source : sources_) source->Tick(now);
    processor_->Tick(now);
    outbox_.Pump();
    flow_log_.Pump();
    for (const auto& source : sources_) source->Acknowledge(now, /*is_last=*/false);
    if (!flow_log_.is_writing()) checkpointer_->SaveIfDue(now);
    metrics_.LogDrops(now);
    if (monitor_) monitor_->Publish(metrics_.status());
  }

  // Returns the cause of a failure. The outputs must still get their reports.
  std::string SaveAtStop() {
    try {
      checkpointer_->Save();
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  WatchSettings settings_;
  StateFolder state_;
  Metrics metrics_;
  std::unique_ptr<Store> store_;
  Outbox outbox_;
  FlowLog flow_log_;
  std::shared_ptr<Processor> processor_;
  std::vector<std::unique_ptr<Source>> sources_;
  std::unique_ptr<Checkpointer> checkpointer_;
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
