#pragma once

#include <list>
#include <unordered_map>
#include <vector>

#include "net/flow_key.h"
#include "net/flow_update.h"

namespace neuropulse {

// In the history of a record that gives each direction's flags.
inline constexpr char kReplyFlagsFollow = '/';

// Joins one-way records with their replies, in bounded memory. A record comes with the letters of
// its TCP flags as its history.
class Pairing {
 public:
  explicit Pairing(UpdateSink sink);

  // What is not of Origin::kOneWay passes at once.
  void Add(FlowUpdate&& update);
  // Passes on the records that still have no reply.
  void Flush();
  // For a live source, once a second. Passes on the records that have waited long enough.
  void Tick();

  double fill() const;
  // Those that are waiting.
  std::vector<Flow> Records() const;

 private:
  struct Waiting {
    Flow record;
    uint32_t since = 0;  // In ticks.
    bool is_patient = false;
  };
  using Queue = std::list<Waiting>;  // The oldest first.

  void End(Queue::iterator waiting, const Flow* reply);
  void EndOldest() { End(patient_.empty() ? waiting_.begin() : patient_.begin(), nullptr); }

  UpdateSink sink_;
  Queue waiting_;
  Queue patient_;  // Those that have waited a while, and are sure to have had a reply.
  std::unordered_map<FlowKey, Queue::iterator, FlowKey::Hash> index_;
  uint32_t ticks_ = 0;
};

}  // namespace neuropulse
