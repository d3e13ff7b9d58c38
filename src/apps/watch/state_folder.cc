#include "apps/watch/state_folder.h"

#include <cstdlib>

#include "apps/watch/output_channel.h"

namespace neuropulse {

StateFolder::StateFolder(const WatchSettings& settings) {
  namespace fs = std::filesystem;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  path = settings.state.empty() ? variable("STATE_DIRECTORY") : fs::path(settings.state);
  if (!path.empty()) return;
  for (const std::string& output : settings.output) outputs.push_back(OutputKey(output));
  if (!variable("XDG_STATE_HOME").empty()) {
    path = variable("XDG_STATE_HOME") / "neuropulse";
  } else if (!variable("HOME").empty()) {
    path = variable("HOME") / ".local/state/neuropulse";
  }
}

Store::Source StateFolder::Identify(Store::Source source) const {
  for (const std::string& output : outputs) source.name += " > " + output;
  source.is_of_site &= outputs.empty();
  return source;
}

}  // namespace neuropulse
