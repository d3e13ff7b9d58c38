#include "apps/watch/follower.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <thread>
#include <utility>

#include "apps/watch/state_folder.h"
#include "base/fail.h"
#include "incidents/identity.h"
#include "sources/capture.h"

namespace neuropulse {
namespace {

std::filesystem::path FolderOfState(const WatchSettings& settings, std::string_view kind) {
  namespace fs = std::filesystem;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  const fs::path log = fs::absolute(settings.follow).lexically_normal();
  uint64_t hash = StableHash(log.string(), StableHash(kind));
  fs::path base = settings.state.empty() ? variable("STATE_DIRECTORY") : fs::path(settings.state);
  if (base.empty()) {
    // Here, a run that writes elsewhere is another run.
    for (const std::string& output : settings.output) {
      const bool is_file =
          output != "-" && output != "syslog" && output.find("://") == std::string::npos;
      hash = StableHash(is_file ? fs::absolute(output).lexically_normal().string() : output, hash);
    }
    base = variable("XDG_STATE_HOME");
    if (base.empty() && variable("HOME").empty())
      Fail("there is no home folder to keep the state in; name a folder with --state");
    base = (base.empty() ? variable("HOME") / ".local/state" : base) / "neuropulse";
  }
  return base / fmt::format("{}-{:016x}", log.filename().string().substr(0, 64), hash);
}

void CheckFollowed(const std::string& path) {
  std::error_code error;
  if (path != "-" && !std::filesystem::exists(path, error) && !error) return;
  if (!error && !Listed::At(path)) Fail("{}: only a regular file can be followed", path);
  LogFile stored(path);
  std::string start(2, '\0');
  stored.ReadAt(0, start);
  InputFile file(path);
  if (stored.is_compressed() || start == "\xFF\xFE" || start == "\xFE\xFF" || IsCapture(file))
    Fail("{}: only plain text in UTF-8 can be followed; give this file to detect", path);
}

// The state has the place in the log, all that is known from before it, and the reports that are
// still undelivered. After a kill, the lines since then are read again, and give the same
// incidents.
class Follower final : public Source {
 public:
  Follower(const ServiceContext& service, std::shared_ptr<LineReading> reading)
      : service_(service),
        reading_(std::move(reading)),
        tail_(service.settings.follow, service.settings.rotated, *reading_, service.metrics) {}

  std::string Start() override {
    CheckFollowed(service_.settings.follow);
    const StateFolder& state = state_.emplace(FolderOfState(service_.settings, reading_->kind()));
    reading_->Start();
    const bool resumes = state.Load(
        [&](Loader& loader) {
          std::deque<Message> undelivered;
          TailCursor cursor;
          loader(cursor.place, cursor.history, cursor.since, undelivered);
          tail_.Resume(cursor);
          for (const Message& message : undelivered) service_.outbox.Post(message);
          reading_->Load(loader);
        },
        [&](const std::string& text) { service_.metrics.log().Write("warning: " + text); });
    if (resumes)
      return fmt::format("{}, from the place that {} holds", service_.settings.follow,
                         state.file());
    Save(state);
    return service_.settings.follow;
  }

  bool Read(std::chrono::milliseconds wait) override {
    if (tail_.Read()) return true;
    caught_up_at_ = Clock::now() + wait;
    std::this_thread::sleep_for(wait);
    return false;
  }

  void Tick(Clock::time_point now) override {
    reading_->Review(now);
    Status& status = service_.metrics.status();
    status.backlog = tail_.backlog_bytes();
    status.lag_seconds = std::max(0.0, std::chrono::duration<double>(now - caught_up_at_).count());
  }

  bool can_resume() const override { return true; }
  void Finish() override {
    reading_->Finish();
    if (tail_.has_half_a_line())
      service_.metrics.log().Write(
          service_.settings.follow +
          ": the last line has no line end yet, so it waits for the next start");
  }

  void Checkpoint(Clock::time_point now, bool is_last) override {
    // A larger state is saved less often, to spare flash memory. After a report it is saved
    // sooner, so that a kill seldom repeats one.
    constexpr double kBytesPerSecond = 20'000;
    const Status& status = service_.metrics.status();
    const bool has_reported = status.delivered != saved_.delivered;
    const double seconds =
        static_cast<double>(saved_.bytes) / kBytesPerSecond / (has_reported ? 10 : 1);
    const bool is_due = (has_reported || status.inputs != saved_.inputs) &&
                        now - saved_.at >= std::chrono::duration<double>(std::max(seconds, 1.0));
    // A rotated file may not stay.
    const bool was_rotated = tail_.files_left() != saved_.files_left;
    if (!state_ || service_.outbox.holds_flows() ||
        !(is_last || ((is_due || was_rotated) && now >= retry_at_)))
      return;
    const StateFolder& state = *state_;
    try {
      Save(state);
      service_.metrics.ClearHealthError(state.file());
    } catch (const Error& error) {
      retry_at_ = now + std::chrono::seconds(10);
      service_.metrics.SetHealthError(
          state.file(),
          fmt::format("{}; a restart would go back to the state before", error.what()));
    }
  }

 private:
  void Save(const StateFolder& state) {
    const Status& status = service_.metrics.status();
    const size_t bytes = state.Save([&](Saver& saver) {
      const TailCursor cursor = tail_.cursor();
      saver(cursor.place, cursor.history, cursor.since, service_.outbox.Undelivered());
      reading_->Save(saver);
    });
    saved_ = {Clock::now(), bytes, status.inputs, status.delivered, tail_.files_left()};
  }

  struct Saved {
    Clock::time_point at;
    size_t bytes = 0;
    uint64_t inputs = 0;
    uint64_t delivered = 0;
    size_t files_left = 0;
  };

  ServiceContext service_;
  std::shared_ptr<LineReading> reading_;
  LogTail tail_;
  std::optional<StateFolder> state_;
  Saved saved_;
  Clock::time_point retry_at_;
  Clock::time_point caught_up_at_ = Clock::now();
};

}  // namespace

std::unique_ptr<Source> OpenFollower(const ServiceContext& service,
                                     std::shared_ptr<LineReading> reading) {
  return std::make_unique<Follower>(service, std::move(reading));
}

}  // namespace neuropulse
