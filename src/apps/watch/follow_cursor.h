#pragma once

#include <string>
#include <vector>

#include "sources/live/follow/log_tail.h"
#include "sources/logs/pairing.h"

namespace neuropulse {

// How far a followed file has been read, and what its parser holds.
struct FollowCursor {
  TailCursor tail;
  std::string header;
  bool has_header = false;
  bool is_first_line = false;
  std::string unfinished;  // Of a JSON object.
  std::vector<Pairing::Saved> joining;
  size_t flows = 0;  // These two are of the file's HistoryFilter.
  uint64_t mark = 0;
};

std::string CursorJson(const FollowCursor& cursor);
// Throws Error for damaged text.
FollowCursor CursorOf(const std::string& json);

}  // namespace neuropulse
