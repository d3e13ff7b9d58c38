#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "names/recent_table.h"
#include "net/flow_update.h"

namespace neuropulse {

// The events between two ends that no flow has taken yet.
struct WaitingEvents {
  // An answer, a status or a server's version completes the event that it belongs to.
  void Add(Event&& event);
  // Gives the update the events of its flow up to its end, and the name that follows from them.
  void MoveTo(FlowUpdate& update);

  std::span<Event> unread() { return std::span(events).subspan(taken); }
  void DropTaken();

  bool empty() const { return events.empty() && server_name.empty(); }
  size_t heap_bytes() const {
    return BlockBytes(events.capacity() * sizeof(Event)) + content_bytes + HeapBytes(server_name);
  }

  std::vector<Event> events;  // By rising time.
  size_t taken = 0;           // The first of them, which are removed in bulk.
  size_t content_bytes = 0;

  // Of a logged flow that has had some of its updates, and with them the events that name it.
  Microseconds start{};
  std::string server_name;
  bool is_proxied = false;
};

}  // namespace neuropulse
