#include "sources/flow_reader.h"

#include <algorithm>
#include <deque>
#include <list>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "io/line_reader.h"
#include "io/zip_archive.h"
#include "sources/capture.h"
#include "sources/flow_merger.h"
#include "sources/logs/log_reader.h"
#include "sources/logs/pairing.h"

namespace neuropulse {
namespace {

// The flows and events of one log file.
class LogFileReader {
 public:
  LogFileReader(InputFile file, const Input& input, const ReadOptions& options, bool only_events)
      : lines_(std::move(file), LineReader::kSkipLongLines),
        log_(lines_, input),
        labels_(options.labels),
        only_events_(only_events) {
    if (options.history != nullptr) filter_.emplace(*options.history);
  }

  // Reads a few lines. Returns false at the end.
  bool ReadSome() {
    constexpr size_t kLines = 64;
    std::string_view line;
    for (size_t i = 0; i < kLines; ++i) {
      if (!lines_.Next(line)) return false;
      std::optional<Flow> flow = log_.Read(line);
      if (!flow) continue;
      FlowUpdate update{.flow = std::move(*flow), .origin = log_.origin()};
      const bool is_event = update.origin == Origin::kEvent;
      if (only_events_ && !is_event) continue;
      (is_event ? has_events : has_flows) = true;
      if (labels_ != nullptr && !is_event && log_.row().format().has_labels)
        update.label = labels_->Read(log_.row(), lines_);
      filter_ ? filter_->Pass(std::move(update), keep_) : keep_(std::move(update));
    }
    return true;
  }

  // Also after a failure, since what was read before it counts.
  void ReleaseHeld() {
    if (!filter_) return;
    filter_->Release(keep_);
    filter_->MarkEnd();
  }

  std::string Finish() { return log_.Finish(); }
  double Fraction() const { return lines_.Fraction().value_or(0); }

  std::deque<FlowUpdate> ready;
  bool has_flows = false;  // These include what an earlier run has read.
  bool has_events = false;

 private:
  LineReader lines_;
  LogReader log_;
  FlowLabels* labels_;
  bool only_events_;
  std::optional<LogFilter> filter_;
  UpdateSink keep_ = [this](FlowUpdate&& update) { ready.push_back(std::move(update)); };
};

struct TimedFile {
  FlowFile source;
  Microseconds start = Microseconds::min();
  bool is_capture = false;
  std::unique_ptr<LogFileReader> log = {};  // While the file is open, it has one of these.
  std::unique_ptr<CaptureReader> capture = {};
};

// Reads files side by side, in order of time. Each is opened when its time has come. The frames of
// all captures go through one meter, so flows go on from one file into the next.
class FlowReader {
 public:
  FlowReader(const Input& input, UpdateSink sink, const ReadOptions& options)
      : input_(input),
        options_(options),
        warn_(input.warn ? input.warn : [](const std::string&) {}),
        pairing_(std::move(sink)),
        meter_([this](FlowUpdate&& update) {
          metered_events_ += update.flow.events.size();
          metered_.push_back(std::move(update));
        }) {}

  void Run() {
    for (FlowFile& file : FlowFiles(input_)) files_.push_back({std::move(file)});
    ShowProgress(0);
    for (TimedFile& file : files_) FindStart(file);
    std::ranges::stable_sort(files_, {}, &TimedFile::start);
    for (size_t i = 0; i < files_.size(); ++i)
      (files_[i].is_capture ? captures_ : logs_).push_back(i);
    has_flows_ = !captures_.empty();
    Merge();
    if (options_.progress) options_.progress({"reading", 1, ""});
    pairing_.Flush();
    if (!failure_ && has_events_ && !has_flows_) {
      failure_ = NameOf(input_) +
                 ": it has names but no flows, and names are only joined to flows; add Zeek's "
                 "conn.log, or Suricata's flow events";
    }
    if (failure_) throw UnreadableInput(*failure_);
  }

 private:
  static constexpr size_t kMostOpen = 256;

  // A bad file ends there, and the others are still read.
  bool Try(const TimedFile& file, const auto& read) {
    try {
      return read();
    } catch (const Error& error) {
      file.source.is_companion ? warn_(error.what()) : NoteFailure(error.what());
      return false;
    }
  }

  void NoteFailure(const std::string& text) { failure_ ? warn_(text) : void(failure_ = text); }

  void Open(TimedFile& file, const ReadOptions& options, const Warn& warn) {
    InputFile bytes = file.source.open();
    if (IsZip(bytes))
      Fail("{}: a zip archive cannot be read from a pipe or another archive", bytes.name());
    file.is_capture = !file.source.is_companion && IsCapture(bytes);
    if (file.is_capture) {
      file.capture =
          std::make_unique<CaptureReader>(std::move(bytes), fragments_, options.history, warn);
    } else {
      file.log = std::make_unique<LogFileReader>(std::move(bytes), input_, options,
                                                 file.source.is_companion);
    }
  }

  // A pipe can be read only once, so it is taken to begin first. So is a bad file, whose error
  // comes when it is read.
  void FindStart(TimedFile& file) {
    if (files_.size() == 1 || file.source.is_pipe) {
      if (!OpenToRead(file)) file.source.open = nullptr;
      return;
    }
    const Warn silent = [](const std::string& /*text*/) {};
    try {
      Open(file, {}, silent);
      if (file.capture && file.capture->Next()) file.start = file.capture->time();
      while (file.log && file.log->ready.size() < FlowMerger::kLookahead && file.log->ReadSome()) {
      }
      if (file.log && !file.log->ready.empty()) file.start = FlowMerger::TimeOf(file.log->ready);
    } catch (const Error&) {
      file.start = Microseconds::min();
    }
    file.log.reset();
    file.capture.reset();
    if (options_.progress) options_.progress({});
  }

  bool OpenToRead(TimedFile& file) {
    if (file.log || file.capture) return true;
    return file.source.open && Try(file, [&] { return Open(file, options_, warn_), true; });
  }

  // The merger's inputs are the logs, by their places in `files_`, and then the meter.
  void Merge() {
    const size_t meter_input = files_.size();
    FlowMerger merger([this](FlowUpdate&& update) { pairing_.Add(std::move(update)); },
                      logs_.size() + (captures_.empty() ? 0 : 1));
    merger.SetIdle(meter_input, captures_.empty());
    for (size_t open = 0;;) {
      const bool may_open = !logs_.empty() && open < kMostOpen;
      const std::optional<size_t> wanted =
          merger.Release(may_open ? files_[logs_.front()].start : Microseconds::max());
      if (!wanted && !may_open) break;
      if (!wanted) {
        merger.SetIdle(logs_.front(), false);
        logs_.pop_front();
        if (++open == kMostOpen) WarnOfOverlap();
        continue;
      }
      std::deque<FlowUpdate> updates;
      const bool has_more =
          *wanted == meter_input ? ReadCaptures(updates) : ReadLog(files_[*wanted], updates);
      for (FlowUpdate& update : updates) merger.Add(*wanted, std::move(update));
      merger.SetIdle(*wanted, !has_more);
      open -= has_more || *wanted == meter_input ? 0 : 1;
    }
    if (const size_t copies = merger.duplicates() + copied_frames_; copies > 0)
      warn_(fmt::format("flows or packets that are in more than one file count once: {}", copies));
  }

  bool ReadLog(TimedFile& file, std::deque<FlowUpdate>& updates) {
    if (!OpenToRead(file) || !file.log) return false;
    LogFileReader& log = *file.log;
    const bool has_more = Try(file, [&] {
      if (log.ReadSome()) return true;
      if (const std::string warning = log.Finish(); !warning.empty()) warn_(warning);
      return false;
    });
    if (!has_more) log.ReleaseHeld();
    has_flows_ |= log.has_flows;
    has_events_ |= log.has_events;
    updates.swap(log.ready);
    has_more ? CountStep(log) : Close(file);
    return has_more;
  }

  // Meters a few frames, each time the earliest of any capture.
  bool ReadCaptures(std::deque<FlowUpdate>& updates) {
    constexpr size_t kFrames = 256;
    constexpr size_t kMostEvents = 1024;  // One frame may hold thousands.
    metered_events_ = 0;
    const auto time_of = [](const TimedFile* file) { return file->capture->time(); };
    for (size_t i = 0;
         i < kFrames && metered_events_ < kMostEvents && !(reading_.empty() && captures_.empty());
         ++i) {
      const auto earliest = std::ranges::min_element(reading_, {}, time_of);
      if (!captures_.empty() && reading_.size() < kMostOpen &&
          (reading_.empty() || files_[captures_.front()].start <= time_of(*earliest))) {
        StartCapture();
        continue;
      }
      TimedFile* chosen = *earliest;
      chosen->capture->MeterInto(meter_);
      ++frames_;
      reading_.remove_if([&](TimedFile* other) {
        if (other == chosen || !other->capture->HasSameFrameAs(*chosen->capture)) return false;
        ++copied_frames_;
        return !NextFrame(*other);
      });
      if (!NextFrame(*chosen)) reading_.erase(earliest);
    }
    const bool has_more = !reading_.empty() || !captures_.empty();
    if (!reading_.empty()) CountStep(*reading_.front()->capture);
    if (!has_more) FinishMeter();
    updates.swap(metered_);
    return has_more;
  }

  void StartCapture() {
    TimedFile& file = files_[captures_.front()];
    captures_.pop_front();
    if (OpenToRead(file) && file.capture && NextFrame(file)) reading_.push_back(&file);
    if (reading_.size() == kMostOpen) WarnOfOverlap();
  }

  bool NextFrame(TimedFile& file) {
    if (Try(file, [&] { return file.capture->Next(); })) return true;
    Close(file);
    return false;
  }

  void Close(TimedFile& file) {
    file = {};
    ++files_done_;
    ShowProgress(0);
  }

  void FinishMeter() {
    meter_.Flush();
    if (meter_.duplicates() > 2 + frames_ / 100)  // Any network repeats a packet now and then.
      warn_(fmt::format("duplicate packets, as from a mirror port, were left out: {}",
                        meter_.duplicates()));
    if (const size_t incomplete = fragments_.incomplete(); incomplete > 1 + frames_ / 2) {
      NoteFailure(fmt::format(
          "{}: most of its packets cannot be used, since {} datagrams lack a fragment; a capture "
          "filter by port keeps only the first fragment",
          NameOf(input_), incomplete));
    } else if (incomplete > 0) {
      warn_(fmt::format("datagrams that lack a fragment were skipped: {}", incomplete));
    }
    if (meter_.clock_restarts() > 0)
      warn_(
          fmt::format("steps back in time, which end all open flows: {}", meter_.clock_restarts()));
    if (meter_.ended_early() > 0)
      warn_(fmt::format("over {} flows were open at once, so {} were ended early",
                        Meter::kDefaultCapacity, meter_.ended_early()));
  }

  void WarnOfOverlap() {
    if (!std::exchange(has_warned_of_overlap_, true))
      warn_(
          fmt::format("{} files cover the same time, and any more are read after them", kMostOpen));
  }

  void CountStep(const auto& reader) {
    constexpr size_t kStepsBetweenReports = 256;
    if (++steps_ % kStepsBetweenReports == 0) ShowProgress(reader.Fraction());
  }

  void ShowProgress(double share_of_file) const {
    const double done = static_cast<double>(files_done_) + share_of_file;
    if (options_.progress && !files_.empty())
      options_.progress({"reading", std::min(done / static_cast<double>(files_.size()), 0.99), ""});
  }

  const Input& input_;
  const ReadOptions& options_;
  Warn warn_;
  Pairing pairing_;
  Fragments fragments_;
  Meter meter_;
  std::deque<FlowUpdate> metered_;
  std::vector<TimedFile> files_;
  std::deque<size_t> logs_;  // These two are yet to be opened.
  std::deque<size_t> captures_;
  std::list<TimedFile*> reading_;  // The open captures.
  std::optional<std::string> failure_;
  size_t metered_events_ = 0;
  size_t frames_ = 0;
  size_t copied_frames_ = 0;
  size_t files_done_ = 0;
  size_t steps_ = 0;
  bool has_flows_ = false;
  bool has_events_ = false;
  bool has_warned_of_overlap_ = false;
};

}  // namespace

void ReadUpdates(const Input& input, const UpdateSink& sink, const ReadOptions& options) {
  FlowReader(input, sink, options).Run();
}

}  // namespace neuropulse
