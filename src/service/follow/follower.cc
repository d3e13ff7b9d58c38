#include "service/follow/follower.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <thread>
#include <utility>

#include "alerts/identity.h"
#include "base/fail.h"
#include "service/follow/state_folder.h"
#include "traffic/capture.h"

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
  Follower(const Station& station, std::shared_ptr<LineReading> reading)
      : station_(station),
        reading_(std::move(reading)),
        tail_(station.settings.follow, station.settings.rotated, *reading_, station.ledger) {}

  std::string Start() override {
    CheckFollowed(station_.settings.follow);
    const StateFolder& state = state_.emplace(FolderOfState(station_.settings, reading_->kind()));
    reading_->Start();
    const bool resumes = state.Load(
        [&](Loader& loader) {
          std::deque<Parcel> undelivered;
          loader(tail_, undelivered);
          for (const Parcel& parcel : undelivered) station_.outbox.Post(parcel);
          reading_->Load(loader);
        },
        [&](const std::string& text) { station_.ledger.Say("warning: " + text); });
    if (resumes)
      return fmt::format("{}, from the place that {} holds", station_.settings.follow,
                         state.file());
    Save(state);
    return station_.settings.follow;
  }

  bool Read(std::chrono::milliseconds wait) override {
    if (tail_.Read()) return true;
    caught_up_at_ = Clock::now() + wait;
    std::this_thread::sleep_for(wait);
    return false;
  }

  void Tick(Clock::time_point now) override {
    reading_->Review(now);
    Status& status = station_.ledger.status();
    status.backlog = tail_.backlog_bytes();
    status.lag_seconds = std::max(0.0, std::chrono::duration<double>(now - caught_up_at_).count());
  }

  bool can_resume() const override { return true; }
  void Finish() override {
    reading_->Finish();
    if (tail_.has_half_a_line())
      station_.ledger.Say(station_.settings.follow +
                          ": the last line has no line end yet, so it waits for the next start");
  }

  void Checkpoint(Clock::time_point now, bool is_last) override {
    // A larger state is saved less often, to spare flash memory. After a report it is saved
    // sooner, so that a kill seldom repeats one.
    constexpr double kBytesPerSecond = 20'000;
    const Status& status = station_.ledger.status();
    const bool has_reported = status.delivered != saved_.delivered;
    const double seconds =
        static_cast<double>(saved_.bytes) / kBytesPerSecond / (has_reported ? 10 : 1);
    const bool is_due = (has_reported || status.inputs != saved_.inputs) &&
                        now - saved_.at >= std::chrono::duration<double>(std::max(seconds, 1.0));
    // A rotated file may not stay.
    const bool was_rotated = tail_.files_left() != saved_.files_left;
    if (!state_ || station_.outbox.holds_flows() ||
        !(is_last || ((is_due || was_rotated) && now >= retry_at_)))
      return;
    const StateFolder& state = *state_;
    try {
      Save(state);
      station_.ledger.ClearTrouble(state.file());
    } catch (const Error& error) {
      retry_at_ = now + std::chrono::seconds(10);
      station_.ledger.SetTrouble(
          state.file(),
          fmt::format("{}; a restart would go back to the state before", error.what()));
    }
  }

 private:
  void Save(const StateFolder& state) {
    const Status& status = station_.ledger.status();
    const size_t bytes = state.Save([&](Saver& saver) {
      saver(tail_, station_.outbox.Undelivered());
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

  Station station_;
  std::shared_ptr<LineReading> reading_;
  LogTail tail_;
  std::optional<StateFolder> state_;
  Saved saved_;
  Clock::time_point retry_at_;
  Clock::time_point caught_up_at_ = Clock::now();
};

}  // namespace

std::unique_ptr<Source> OpenFollower(const Station& station, std::shared_ptr<LineReading> reading) {
  return std::make_unique<Follower>(station, std::move(reading));
}

}  // namespace neuropulse
