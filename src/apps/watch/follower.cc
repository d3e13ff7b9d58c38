#include "apps/watch/follower.h"

#include <filesystem>
#include <utility>

#include "apps/watch/released_state.h"
#include "base/fail.h"
#include "sources/capture.h"

namespace neuropulse {
namespace {

constexpr std::chrono::seconds kPatienceForFirstLine(2);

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

class Follower final : public Source {
 public:
  Follower(const ServiceContext& service, const FollowedLog& log,
           std::shared_ptr<LineParsing> parsing, Processor& processor,
           std::vector<std::string> classes)
      : service_(service),
        path_(log.path),
        is_optional_(log.is_optional()),
        parsing_(std::move(parsing)),
        processor_(processor),
        classes_(std::move(classes)),
        tail_(log, *parsing_, service.metrics) {}

  Store::Source identity() const override {
    const std::string path = std::filesystem::absolute(path_).lexically_normal();
    return service_.state.Identify({.name = fmt::format("{} {}", parsing_->kind(), path),
                                    .is_exclusive = true,
                                    .is_of_site = parsing_->kind() == "traffic"});
  }

  std::string Start(Store& store) override {
    CheckFollowed(path_);
    parsing_->Start(store);
    const std::string position = store.Cursor(identity().name);
    if (!position.empty()) Load(CursorOf(position));
    const bool is_resumed = !position.empty() || Migrate();
    if (is_optional_) return Listed::At(path_) ? path_ : "";
    return is_resumed ? fmt::format("{}, from the place that {} holds", path_, store.file())
                      : path_;
  }

  bool Read() override {
    if (!parsing_->WantsLines()) return true;
    const bool has_more = tail_.Read();
    parsing_->AfterRead(has_more);
    if (!has_more) caught_up_at_ = Clock::now() + kIdleWait;
    return has_more;
  }

  void Tick(Clock::time_point now) override {
    parsing_->Review(now);
    CheckFirstLine(now);
    Status& status = service_.metrics.status();
    status.backlog += tail_.backlog_bytes();
    status.lag_seconds =
        std::max(status.lag_seconds, std::chrono::duration<double>(now - caught_up_at_).count());
  }

  bool can_resume() const override { return true; }

  void Finish() override {
    parsing_->Finish();
    if (tail_.has_half_a_line())
      service_.metrics.log().Write(
          path_ + ": the last line has no line end yet, so it waits for the next start");
  }

  // A rotated file may not stay.
  Saving saving() const override {
    if (!parsing_->can_save()) return Saving::kNotNow;
    return tail_.files_left() != saved_files_left_ ? Saving::kSoon : Saving::kAtAnyTime;
  }

  size_t Save(Store& store) override {
    FollowCursor cursor{.tail = tail_.cursor()};
    parsing_->Save(cursor, store);
    const std::string json = CursorJson(cursor);
    store.PutCursor(identity().name, json);
    return json.size();
  }

  void OnSaved() override {
    parsing_->OnSaved();
    saved_files_left_ = tail_.files_left();
    std::error_code ignored;
    if (!migrated_.empty()) std::filesystem::rename(migrated_, migrated_ + ".migrated", ignored);
    migrated_.clear();
  }

 private:
  // An export may be a single line of JSON that never gets its end.
  void CheckFirstLine(Clock::time_point now) {
    const std::string what = "the first line of " + path_;
    if (!tail_.has_only_half_a_line()) first_line_due_ = now + kPatienceForFirstLine;
    if (now < first_line_due_) return service_.metrics.ClearHealthError(what);
    service_.metrics.SetHealthError(
        what, path_ + ": its only line has no line end; give a finished file to detect");
  }

  void Load(const FollowCursor& cursor) {
    tail_.Resume(cursor.tail);
    parsing_->Load(cursor);
  }

  // Returns whether there was a released state. It counts as migrated with the first checkpoint.
  bool Migrate() {
    const std::string file = ReleasedStateFile(service_.state, path_, parsing_->kind());
    std::error_code ignored;
    if (!std::filesystem::exists(file, ignored)) return false;
    const std::optional<ReleasedState> state = ReadReleasedState(file, parsing_->kind(), classes_);
    Log& log = service_.metrics.log();
    if (!state) {
      log.Write("warning: " + file + " is damaged, so the log is read from its start");
      return false;
    }
    Load(state->cursor);
    const Bookmark& place = state->cursor.tail.place;
    if (Listed::At(path_) && LogFile(path_).Fits(place)) parsing_->MarkAsRead(path_, place.lines);
    processor_.Import(state->pages);
    for (const Message& message : state->undelivered) service_.outbox.Post(message);
    log.Write("migrating " + (migrated_ = file));
    return true;
  }

  ServiceContext service_;
  std::string path_;
  bool is_optional_;
  std::shared_ptr<LineParsing> parsing_;
  Processor& processor_;
  std::vector<std::string> classes_;
  LogTail tail_;
  std::string migrated_;
  size_t saved_files_left_ = 0;
  Clock::time_point caught_up_at_ = Clock::now();
  Clock::time_point first_line_due_ = Clock::now() + kPatienceForFirstLine;
};

}  // namespace

std::unique_ptr<Source> OpenFollower(const ServiceContext& service, const FollowedLog& log,
                                     std::shared_ptr<LineParsing> parsing, Processor& processor,
                                     std::vector<std::string> classes) {
  return std::make_unique<Follower>(service, log, std::move(parsing), processor,
                                    std::move(classes));
}

}  // namespace neuropulse
