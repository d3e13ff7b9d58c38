// The service state of format 1, which release 0.1.0 kept for each followed file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/watch/follow_cursor.h"
#include "apps/watch/processor.h"
#include "apps/watch/state_folder.h"

namespace neuropulse {

struct ReleasedState {
  FollowCursor cursor;
  std::vector<Message> undelivered;
  Pages pages;
};

// Where that release kept it. `kind` is "traffic" or "table".
std::string ReleasedStateFile(const StateFolder& folder, const std::string& followed,
                              std::string_view kind);

// Empty if the file is damaged. `classes` are as AlertNames gives them. Throws Error if it cannot
// be read, or is in use.
std::optional<ReleasedState> ReadReleasedState(const std::string& file, std::string_view kind,
                                               const std::vector<std::string>& classes);

}  // namespace neuropulse
