#include "sources/flow_files.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <utility>

#include "base/fail.h"
#include "io/zip_archive.h"
#include "sources/capture_file.h"
#include "sources/logs/log_reader.h"
#include "sources/zeek_logs.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;

FlowFile FileAt(const std::string& path) {
  std::error_code ignored;
  return {.name = path,
          .open = [path] { return InputFile(path); },
          .is_pipe = path == "-" || !fs::is_regular_file(path, ignored)};
}

std::vector<FlowFile> FilesUnder(const std::string& folder) {
  std::vector<FlowFile> files;
  std::error_code error;
  // Zeek's `current` is a link to its spool. Another link may lead to what was listed already.
  std::set<fs::path> seen = {fs::canonical(folder, error)};
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::follow_directory_symlink, error);
       !error && entry != end(entry); entry.increment(error)) {
    std::error_code ignored;
    const bool is_folder = entry->is_directory(ignored);
    const bool is_log = ZeekLogKind(entry->path().filename().native()).has_value();
    if ((is_folder || is_log) &&
        !seen.insert(fs::weakly_canonical(entry->path(), ignored)).second) {
      entry.disable_recursion_pending();
    } else if (!is_folder) {
      files.push_back(FileAt(entry->path()));
    }
  }
  if (error) Fail("{}: cannot list the folder: {}", folder, error.message());
  return files;
}

std::vector<FlowFile> FilesInZip(const std::string& path) {
  const auto archive = std::make_shared<ZipArchive>(path);
  std::vector<FlowFile> files;
  for (const ZipArchive::Member& member : archive->members())
    files.push_back({member.name, [archive, &member] { return archive->Open(member); }});
  return files;
}

// A file that cannot be opened gets its error when it is read.
bool IsZipAt(const FlowFile& file) {
  if (file.is_pipe) return false;
  try {
    InputFile bytes = file.open();
    return IsZip(bytes);
  } catch (const Error&) {
    return false;
  }
}

// From the least to the most that it can tell.
enum class Content : uint8_t { kOther, kFeatures, kLog, kCapture };

Content ContentOf(InputFile file, size_t most_lines) {
  if (IsCapture(file)) return Content::kCapture;
  LineReader lines(std::move(file), LineReader::kSkipLongLines);
  LogReader log(lines, {});
  for (std::string_view line; lines.number() < most_lines && lines.Next(line);) {
    // CICFlowMeter's files are tables of features too, and are published as such.
    if (log.Read(line))
      return &log.row().format() == &CicFormat() ? Content::kFeatures : Content::kLog;
  }
  return Content::kOther;
}

std::optional<std::string_view> ZeekKindOf(const FlowFile& file) {
  return ZeekLogKind(fs::path(file.name).filename().native());
}

bool IsNamedAsCapture(const FlowFile& file) {
  const std::string name = fs::path(file.name).filename();
  return name.find(".pcap") != std::string::npos || name.ends_with(".cap");
}

struct Choice {
  std::vector<FlowFile> taken;
  std::vector<FlowFile> left_out;  // Those that the user may have meant too.
};

Choice ChooseZeekLogs(std::vector<FlowFile> files) {
  Choice choice;
  for (FlowFile& file : files) {
    const std::optional<std::string_view> kind = ZeekKindOf(file);
    file.is_companion = kind != "conn";
    if (file.is_companion && IsNamedAsCapture(file)) {
      choice.left_out.push_back(std::move(file));
    } else if (kind) {
      choice.taken.push_back(std::move(file));
    }
  }
  return choice;
}

Choice ChooseByContent(std::vector<FlowFile> files) {
  constexpr size_t kMostLines = 10'000;  // Suricata writes many other events before a flow ends.
  std::vector<std::optional<Content>> contents;  // Empty for a file that has an error to show.
  for (const FlowFile& file : files) {
    try {
      contents.emplace_back(file.is_pipe ? Content::kOther : ContentOf(file.open(), kMostLines));
    } catch (const Error&) {
      contents.emplace_back();
    }
  }
  const Content least =
      std::ranges::count(contents, Content::kCapture) > 0 ? Content::kCapture : Content::kFeatures;
  Choice choice;
  for (size_t i = 0; i < files.size(); ++i)
    (contents[i].value_or(least) >= least ? choice.taken : choice.left_out)
        .push_back(std::move(files[i]));
  return choice;
}

// A capture is often kept beside the logs that were made of it, and must not count twice. So it is
// Zeek's logs if there is a conn log, or else the captures, or else the other logs.
std::vector<FlowFile> TrafficAmong(std::vector<FlowFile> files, const std::string& holder,
                                   const Input& input) {
  std::erase_if(files, [](const FlowFile& file) {
    return fs::path(file.name).filename().native().starts_with('.');
  });
  std::ranges::sort(files, {}, &FlowFile::name);
  const bool is_zeeks = std::ranges::any_of(files, [](const FlowFile& file) {
    return ZeekKindOf(file) == "conn" && !IsNamedAsCapture(file);
  });
  Choice choice = is_zeeks ? ChooseZeekLogs(std::move(files)) : ChooseByContent(std::move(files));
  if (choice.taken.empty())
    Fail("{}: it has no Zeek log named conn.*, and no capture or other log of flows", holder);
  if (!choice.left_out.empty() && input.warn) {
    input.warn(fmt::format("{}: only its {} are read; other files, such as {}, are left out: {}",
                           holder, is_zeeks ? "Zeek logs" : "captures, or else its logs,",
                           choice.left_out.front().name, choice.left_out.size()));
  }
  return std::move(choice.taken);
}

}  // namespace

std::vector<FlowFile> FlowFiles(const Input& input) {
  std::vector<FlowFile> files;
  for (const std::string& path : input.files) {
    std::error_code error;
    const bool is_folder = path != "-" && fs::is_directory(path, error);
    // A mistyped name should not wait for the files before it.
    if (error) Fail("{}: cannot open: {}", path, error.message());
    std::vector<FlowFile> found = {FileAt(path)};
    if (is_folder) {
      found = TrafficAmong(FilesUnder(path), path, input);
    } else if (IsZipAt(found.front())) {
      found = FilesInZip(path);
      if (found.size() != 1) found = TrafficAmong(std::move(found), path, input);
    }
    std::ranges::move(found, std::back_inserter(files));
  }
  return files;
}

bool IsTraffic(const std::string& path) {
  constexpr size_t kMostLines = 100;
  std::error_code ignored;
  const FlowFile file = FileAt(path);
  if (file.is_pipe) return path != "-" && fs::is_directory(path, ignored);
  return std::ranges::any_of(
      IsZipAt(file) ? FilesInZip(path) : std::vector{file},
      [](const FlowFile& one) { return ContentOf(one.open(), kMostLines) >= Content::kLog; });
}

std::string NameOf(const Input& input) {
  if (input.files.empty()) return "the input";
  const std::string first = input.files[0] == "-" ? "standard input" : input.files[0];
  return input.files.size() == 1 ? first
                                 : fmt::format("{} and {} more", first, input.files.size() - 1);
}

}  // namespace neuropulse
