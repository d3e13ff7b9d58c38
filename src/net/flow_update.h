// A flow gives an update when it ends, and a long one also while it lasts. Each becomes a record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "neuropulse/flows.h"

namespace neuropulse {

// How far a flow had come at some update.
struct FlowProgress {
  Microseconds age{};
  uint64_t packets = 0;  // Of both ends.

  static FlowProgress Of(const Flow& flow) {
    return {flow.duration, flow.originator.packets + flow.responder.packets};
  }
};

inline constexpr uint16_t kUnlabelled = UINT16_MAX;

// How much of the work on a flow its source has done.
enum class Origin : uint8_t {
  kMeter,   // It gives a long flow's updates itself.
  kLog,     // The flow is whole, and Spread() makes up its updates.
  kOneWay,  // The record is one direction or one stretch of a flow, and needs Pairing.
  kEvent,   // It is no flow. It has `events` for a NameJoin, and the ends and time of their flow.
};

struct FlowUpdate {
  static constexpr size_t kNoRow = SIZE_MAX;

  Flow flow;                  // With its totals so far.
  FlowProgress earlier = {};  // At the update before this one.
  bool is_last = true;
  bool is_reversed = false;  // The flow's responder is the one that acts. See SettleDirection.
  Origin origin = Origin::kMeter;
  uint16_t label = kUnlabelled;
  size_t row = kNoRow;  // For a last update, the flow's place in this run's input, from 0.

  bool is_first() const { return earlier.packets == 0; }
  // The start of the stretch of the flow that is new to this update.
  Microseconds time() const { return flow.start + earlier.age; }
  Microseconds end() const { return flow.start + flow.duration; }
  const FlowEnd& source() const { return is_reversed ? flow.responder : flow.originator; }
  const FlowEnd& target() const { return is_reversed ? flow.originator : flow.responder; }
};

using UpdateSink = std::function<void(FlowUpdate&&)>;

// The same for every copy of a flow or an event, in any format and any run.
uint64_t Fingerprint(const Flow& flow);

// Whether a flow that has come to `now` is due for another update.
bool IsDue(const FlowProgress& earlier, const FlowProgress& now);

// Whether sampling left too few of its packets to tell a long flow from a short one.
bool IsThinSample(const Flow& flow);

// The updates that the meter would have taken at a logged flow, had its packets come evenly.
void Spread(FlowUpdate&& whole, const UpdateSink& sink);

}  // namespace neuropulse
