#include "sources/flow_reader.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "base/fail.h"
#include "io/line_reader.h"

#include "sources/capture.h"
#include "sources/logs/log_reader.h"
#include "sources/logs/pairing.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;

// Flows go on from one file to the next, as they do in rotated captures.
class FlowReader {
 public:
  // `metered` gets the updates at a capture's flows, and `logged` gets a log's flows whole.
  FlowReader(const Input& input, FlowLabels* labels, UpdateSink metered, UpdateSink logged)
      : input_(input),
        warn_(input.warn ? input.warn : [](const std::string&) {}),
        labels_(labels),
        logged_(std::move(logged)),
        meter_(std::move(metered)),
        pairing_([this](const Flow& flow) { logged_({flow}); }) {}

  // `report` gets the share of the file that has been read.
  void Read(const std::string& path, const std::function<void(double)>& report) {
    report(0);
    InputFile file(path);
    if (IsCapture(file)) {
      ReadCapture(file, fragments_, meter_, warn_, [&] { report(file.Fraction().value_or(0)); });
    } else {
      LineReader lines(std::move(file), LineReader::kSkipLongLines);
      ReadLog(lines, report);
    }
  }

  void Finish() {
    meter_.Flush();
    pairing_.Flush();
    if (fragments_.incomplete() > 0) {
      warn_(
          fmt::format("datagrams that lack a fragment were skipped: {}", fragments_.incomplete()));
    }
    if (meter_.clock_restarts() > 0) {
      warn_(fmt::format(
          "steps back in time, which end all open flows: {}; give captures in order of time",
          meter_.clock_restarts()));
    }
    if (meter_.ended_early() > 0) {
      warn_(fmt::format("over {} flows were open at once, so {} were ended early",
                        Meter::kDefaultCapacity, meter_.ended_early()));
    }
  }

 private:
  void ReadLog(LineReader& lines, const std::function<void(double)>& report) {
    constexpr size_t kLinesBetweenReports = 1 << 14;
    LogReader log(lines, input_);
    for (std::string_view line; lines.Next(line);) {
      if (lines.number() % kLinesBetweenReports == 0) report(lines.Fraction().value_or(0));
      std::optional<Flow> flow = log.Read(line);
      if (!flow) continue;
      if (log.row().format().is_one_way) {
        pairing_.Add(std::move(*flow));
      } else {
        logged_({.flow = std::move(*flow),
                 .label = labels_ != nullptr ? labels_->Read(log.row(), lines) : kUnlabelled});
      }
    }
    if (const std::string warning = log.Finish(); !warning.empty()) warn_(warning);
  }

  const Input& input_;
  Warn warn_;
  FlowLabels* labels_;
  UpdateSink logged_;
  Fragments fragments_;
  Meter meter_;
  Pairing pairing_;
};

std::vector<std::string> ConnLogsUnder(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  // Zeek's `current` is a link to its spool. Another link may lead to what was listed already.
  std::set<fs::path> seen = {fs::canonical(folder, error)};
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::follow_directory_symlink, error);
       !error && entry != end(entry); entry.increment(error)) {
    std::error_code ignored;
    const bool is_folder = entry->is_directory(ignored);
    if (!is_folder && !entry->path().filename().string().starts_with("conn.")) continue;
    if (!seen.insert(fs::weakly_canonical(entry->path(), ignored)).second) {
      entry.disable_recursion_pending();
    } else if (!is_folder) {
      files.push_back(entry->path());
    }
  }
  if (error) Fail("{}: cannot list the folder: {}", folder, error.message());
  if (files.empty())
    Fail("{}: the folder has no Zeek log named conn.*; name other files one by one", folder);
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> FlowFiles(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    const bool is_folder = path != "-" && fs::is_directory(path, error);
    // A mistyped name should not wait for the files before it.
    if (error) Fail("{}: cannot open: {}", path, error.message());
    std::ranges::copy(is_folder ? ConnLogsUnder(path) : std::vector{path},
                      std::back_inserter(files));
  }
  return files;
}

void ReadFiles(const Input& input, FlowLabels* labels, const UpdateSink& metered,
               const UpdateSink& logged, const ProgressCallback& progress) {
  const std::vector<std::string> files = FlowFiles(input.files);
  // A sink that has thrown is not called again.
  bool sink_failed = false;
  size_t rows = 0;
  const auto watched = [&](const UpdateSink& sink) {
    return [&](FlowUpdate&& update) {
      if (update.is_last) update.row = rows++;
      sink_failed = true;
      sink(std::move(update));
      sink_failed = false;
    };
  };
  FlowReader reader(input, labels, watched(metered), watched(logged));
  try {
    for (size_t done = 0; done < files.size(); ++done) {
      reader.Read(files[done], [&](double share) {
        const double fraction =
            (static_cast<double>(done) + share) / static_cast<double>(files.size());
        if (progress) progress({"reading", std::min(fraction, 0.99), ""});
      });
    }
  } catch (const Error&) {
    if (!sink_failed) reader.Finish();
    throw;
  }
  if (progress) progress({"reading", 1, ""});
  reader.Finish();
}

}  // namespace

void ReadFlows(const Input& input, const FlowSink& sink, const ProgressCallback& progress) {
  const UpdateSink when_ended = [&](FlowUpdate&& update) {
    if (update.is_last) sink(update.flow);
  };
  ReadFiles(input, nullptr, when_ended, when_ended, progress);
}

void ReadUpdates(const Input& input, FlowLabels* labels, const UpdateSink& sink,
                 const ProgressCallback& progress) {
  ReadFiles(
      input, labels, sink, [&](FlowUpdate&& whole) { Spread(std::move(whole), sink); }, progress);
}

bool IsTraffic(const std::string& path) {
  constexpr size_t kMostLines = 100;
  std::error_code ignored;
  if (path == "-" || !fs::is_regular_file(path, ignored))
    return path != "-" && fs::is_directory(path, ignored);
  InputFile file(path);
  if (IsCapture(file)) return true;
  LineReader lines(std::move(file), LineReader::kSkipLongLines);
  LogReader log(lines, {});
  for (std::string_view line; lines.number() < kMostLines && lines.Next(line);) {
    // CICFlowMeter's files are tables of features too, and are published as such.
    if (log.Read(line)) return &log.row().format() != &CicFormat();
  }
  return false;
}

}  // namespace neuropulse
