#include "apps/watch/follow_cursor.h"

#include <boost/algorithm/hex.hpp>

#include "store/stored_json.h"

namespace neuropulse {

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
// A log's bytes need not be UTF-8, so those that must come back exactly are in hexadecimal.
void to_json(StoredJson& value, const Bookmark& place) {
  value = {{"offset", place.offset},
           {"lines", place.lines},
           {"head", place.head},
           {"tail", boost::algorithm::hex(place.tail)},
           {"may_be_live", place.may_be_live}};
}

void from_json(const StoredJson& value, Bookmark& place) {
  place = {.offset = value.at("offset"),
           .lines = value.at("lines"),
           .head = value.at("head"),
           .tail = boost::algorithm::unhex(value.at("tail").get<std::string>()),
           .may_be_live = value.at("may_be_live")};
}

NP_STORED(TailCursor, place, history, since)
NP_STORED(FollowCursor, tail, header, has_header, is_first_line, unfinished, unpaired, flows, mark)
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

std::string CursorJson(const FollowCursor& cursor) { return Dump(cursor); }
FollowCursor CursorOf(const std::string& json) { return ParseStored<FollowCursor>(json); }

}  // namespace neuropulse
