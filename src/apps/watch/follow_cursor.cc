#include "apps/watch/follow_cursor.h"

#include <boost/algorithm/hex.hpp>
#include <tuple>

#include "store/stored_json.h"

namespace neuropulse {
namespace {

// There may be 100,000 of these in each checkpoint, so they are rows without keys.
auto CellsOf(auto& saved) {
  auto& flow = saved.record;
  const auto cells = [](auto& end) {
    return std::tie(end.address, end.port, end.packets, end.ip_bytes, end.payload_bytes);
  };
  return std::tuple_cat(
      cells(flow.originator), cells(flow.responder),
      std::tie(flow.start, flow.duration, flow.protocol, flow.sampling_rate, flow.history, flow.uid,
               flow.service, flow.server_name, flow.is_proxied, saved.longest, saved.updated.age,
               saved.updated.packets));
}

}  // namespace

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

void to_json(StoredJson& value, const Pairing::Saved& saved) { value = CellsOf(saved); }

void from_json(const StoredJson& value, Pairing::Saved& saved) {
  size_t at = 0;
  std::apply([&](auto&... cell) { (value.at(at++).get_to(cell), ...); }, CellsOf(saved));
}

NP_STORED(TailCursor, place, history, since)
NP_STORED(FollowCursor, tail, header, has_header, is_first_line, unfinished, joining, flows, mark)
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

std::string CursorJson(const FollowCursor& cursor) { return Dump(cursor); }
FollowCursor CursorOf(const std::string& json) { return ParseStored<FollowCursor>(json); }

}  // namespace neuropulse
