#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/watch/watch_settings.h"
#include "store/store.h"

namespace neuropulse {

struct StateFolder {
  // The settings' own, or else that of systemd, or else one under the home folder.
  explicit StateFolder(const WatchSettings& settings);

  // `source` as the store knows it.
  Store::Source Identify(Store::Source source) const;

  std::filesystem::path path;  // Empty if there is no home folder.
  // In the home folder, a run that writes elsewhere is another run, and these tell them apart.
  std::vector<std::string> outputs;
};

}  // namespace neuropulse
