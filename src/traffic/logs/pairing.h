#pragma once

#include <list>
#include <unordered_map>

#include "traffic/flow_key.h"

namespace neuropulse {

// Joins one-way records with their replies, in bounded memory. A record comes with the letters of
// its TCP flags as its history.
class Pairing {
 public:
  explicit Pairing(FlowSink sink);

  void Add(Flow record);
  // Passes on the records that still have no reply.
  void Flush();

 private:
  void End(std::list<Flow>::iterator record, const Flow* reply);

  FlowSink sink_;
  std::list<Flow> waiting_;  // The oldest first.
  std::unordered_map<FlowKey, std::list<Flow>::iterator, FlowKey::Hash> index_;
};

}  // namespace neuropulse
