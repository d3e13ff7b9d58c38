#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "net/flow_update.h"

namespace neuropulse {

// Merges several inputs by event time, and passes each flow on once, however many inputs have it.
// Each input keeps its own order. The caller numbers them. Events go ahead of their flows.
class FlowMerger {
 public:
  // With one input, updates go straight to the sink.
  FlowMerger(UpdateSink sink, size_t inputs);

  // The input is waited for from now on, until it is idle.
  void Add(size_t input, FlowUpdate&& update);
  // An idle input has no more at the moment, so the others do not wait for it.
  void SetIdle(size_t input, bool is_idle);
  // Whether it has too few updates waiting to know its time.
  bool Wants(size_t input) const;

  // Passes on the updates before `limit` whose turn has come. Returns an input that has to be read
  // before there can be more.
  std::optional<size_t> Release(Microseconds limit = Microseconds::max());
  // Passes on all, without waiting for any input.
  void Flush();

  // Of flows, and not of events.
  size_t duplicates() const { return duplicates_; }

  // When an input has its turn. One wrong date at its head must not hold up all behind it.
  static Microseconds TimeOf(const std::deque<FlowUpdate>& waiting);
  static constexpr size_t kLookahead = 9;

 private:
  struct Queue {
    std::deque<FlowUpdate> waiting;
    std::optional<Microseconds> time;
    bool is_idle = false;
  };
  struct Seen {
    uint64_t fingerprint = 0;
    size_t input = 0;
  };

  static Microseconds TurnOf(Queue& queue);
  std::optional<size_t> Pass(Microseconds limit, bool waits);
  void DropEqualHeads(const FlowUpdate& update, size_t input);
  void CountCopy(const FlowUpdate& copy) { duplicates_ += copy.origin == Origin::kEvent ? 0 : 1; }
  bool IsCopy(const FlowUpdate& update, size_t input);

  UpdateSink sink_;
  std::map<size_t, Queue> queues_;
  std::vector<std::array<Seen, 8>> seen_;  // A cache, with the latest first in each set.
  size_t duplicates_ = 0;
};

}  // namespace neuropulse
