#include "sources/live/follow/zeek_archive.h"

#include <ctime>
#include <fstream>

#include "sources/live/follow/log_file.h"

namespace neuropulse {
namespace {

namespace fs = std::filesystem;
using std::chrono::sys_seconds;

// Removes the time from the start of `text`. Fields that the format lacks stay as in `fields`.
std::optional<sys_seconds> TakeTime(std::string& text, const char* format, std::tm& fields) {
  const char* rest = strptime(text.c_str(), format, &fields);
  if (rest == nullptr) return std::nullopt;
  text.erase(0, rest - text.c_str());
  return sys_seconds(std::chrono::seconds(timegm(&fields)));
}

// zeekctl writes its settings into the spool. Without access to them, its default is assumed.
fs::path LogFolderOfSpool(const fs::path& spool) {
  constexpr std::string_view kKey = "logdir=\"";
  std::ifstream settings(spool / "zeekctl-config.sh");
  for (std::string line; std::getline(settings, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size(), line.size() - kKey.size() - 1);
  }
  return spool.filename() == "spool" ? spool.parent_path() / "logs" : fs::path();
}

}  // namespace

std::optional<sys_seconds> ParseZeekTime(std::string_view text) {
  std::string rest(text);
  std::tm fields{};
  return TakeTime(rest, "%Y-%m-%d-%H-%M-%S", fields);
}

ZeekArchive::ZeekArchive(const fs::path& log) {
  std::error_code error;
  fs::path path = fs::absolute(log, error);
  // A link to the log itself dangles during a rotation, so it is read and not resolved.
  if (fs::is_symlink(path, error)) path = path.parent_path() / fs::read_symlink(path, error);
  named_ = path.lexically_normal().parent_path();
  log_ = fs::weakly_canonical(path, error);
}

std::vector<fs::path> ZeekArchive::Queues() const {
  const fs::path folder = log_.parent_path();
  std::vector<fs::path> queues = {folder, folder / "log-queue"};
  if (folder.parent_path().filename() == "spool")
    queues.push_back(folder.parent_path() / "log-queue");
  return queues;
}

std::vector<fs::path> ZeekArchive::Days(std::chrono::nanoseconds since) const {
  // A folder's time is that of its newest entry, which may have been written to for a while.
  constexpr auto kLongestWrite = std::chrono::hours(24);
  const fs::path archive = named_.filename() == "current"
                               ? named_.parent_path()
                               : LogFolderOfSpool(log_.parent_path().parent_path());
  std::vector<fs::path> days;
  for (const fs::path& day : ListFolder(archive)) {
    std::string name = day.filename();
    std::tm fields{};
    struct stat status = {};
    if (TakeTime(name, "%Y-%m-%d", fields) && name.empty() && stat(day.c_str(), &status) == 0 &&
        Listed::Of(status).modified >= since - kLongestWrite)
      days.push_back(day);
  }
  return days;
}

// If there are several loggers, each adds its name, which is also that of its folder.
ZeekSpan ZeekArchive::SpanOf(const fs::path& file) const {
  const std::string name(WithoutCompression(file.filename().native()));
  const std::string stem = log_.stem();
  if (!name.starts_with(stem)) return {};
  const std::string extension = log_.extension();
  const std::string node = log_.parent_path().filename();
  std::tm fields{};

  // conn.2026-01-05-09-00-00.log, as Zeek renames it.
  std::string rest = name.substr(stem.size());
  if (const auto opened = TakeTime(rest, ".%Y-%m-%d-%H-%M-%S", fields))
    return rest == extension ? ZeekSpan{opened} : ZeekSpan();

  // conn__2026-01-05-09-00-00__2026-01-05-10-00-00__log_suffix=logger-1__.log, in a queue.
  if (const auto opened = TakeTime(rest, "__%Y-%m-%d-%H-%M-%S", fields)) {
    const auto closed = TakeTime(rest, "__%Y-%m-%d-%H-%M-%S", fields);
    const auto has = [&](const std::string& part) { return rest.find(part) != std::string::npos; };
    const bool is_ours =
        !has("log_suffix=") || has("log_suffix=" + node + "__") || has("log_suffix=" + node + ",");
    return is_ours && rest.ends_with("__" + extension) ? ZeekSpan{opened, closed} : ZeekSpan();
  }

  // 2026-01-05/conn.09:00:00-10:00:00-logger-1.log, in the archive.
  rest.insert(0, file.parent_path().filename());
  const auto opened = TakeTime(rest, "%Y-%m-%d.%H:%M:%S", fields);
  const auto closed = TakeTime(rest, "-%H:%M:%S", fields);
  if (!opened || !closed || (rest != extension && rest != "-" + node + extension)) return {};
  return {opened, *closed + std::chrono::days(*closed < *opened ? 1 : 0)};
}

}  // namespace neuropulse
