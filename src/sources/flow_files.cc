#include "sources/flow_files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/fail.h"
#include "sources/capture.h"
#include "sources/logs/log_reader.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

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

std::string NameOf(const Input& input) {
  if (input.files.empty()) return "the input";
  const std::string first = input.files[0] == "-" ? "standard input" : input.files[0];
  return input.files.size() == 1 ? first
                                 : fmt::format("{} and {} more", first, input.files.size() - 1);
}

}  // namespace neuropulse
