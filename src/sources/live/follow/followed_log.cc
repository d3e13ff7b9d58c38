#include "sources/live/follow/followed_log.h"

#include <array>
#include <filesystem>

#include "sources/live/follow/log_file.h"
#include "sources/zeek_logs.h"

namespace neuropulse {
namespace {

struct Naming {
  std::string_view prefix;
  std::string_view suffix;

  std::string NameOf(std::string_view kind) const {
    return std::string(prefix).append(kind).append(suffix);
  }
};

// The first that any log in the folder has, or else Zeek's default.
Naming NamingIn(const std::filesystem::path& folder) {
  constexpr auto kNamings =
      std::to_array<Naming>({{"", ".log"}, {"json_streaming_", ".log"}, {"", ".json"}});
  const std::vector<std::filesystem::path> files = ListFolder(folder);
  for (const Naming& naming : kNamings) {
    for (const std::filesystem::path& file : files) {
      const std::string name = file.filename();
      const std::optional<std::string_view> kind = ZeekLogKind(name);
      if (kind && (name == naming.NameOf(*kind) || IsRotatedName(name, naming.NameOf(*kind))))
        return naming;
    }
  }
  return kNamings[0];
}

}  // namespace

// zeekctl's `current` is a link that leads nowhere, or is absent, until Zeek runs.
std::vector<FollowedLog> LogsAt(const std::string& path, const std::string& pattern) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path folder = path;
  const bool will_be_folder =
      !fs::exists(folder, ignored) && (path.ends_with('/') || folder.filename() == "current");
  if (!will_be_folder && (path == "-" || !fs::is_directory(folder, ignored)))
    return {{path, pattern}};
  if (const fs::path current = folder / "current";
      fs::is_symlink(current, ignored) || fs::is_directory(current, ignored))
    folder = current;
  const Naming naming = NamingIn(folder);
  std::vector<FollowedLog> logs;
  for (const std::string_view kind : kZeekLogKinds)
    logs.push_back({folder / naming.NameOf(kind), pattern, kind});
  return logs;
}

}  // namespace neuropulse
