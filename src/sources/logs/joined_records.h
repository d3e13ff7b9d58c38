#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "net/flow_update.h"

namespace neuropulse {

// A record comes with the letters of its TCP flags as its history, such as "SPA", and with none if
// its exporter gives none. These marks may be among them.
inline constexpr char kReplyFlagsFollow = '/';  // Without it, both directions have the same flags.
inline constexpr char kDirectionIsKnown = '>';  // The record's source is the end that began.
inline constexpr char kSynIfFirst = 's';        // The end sent a SYN, if the record begins a flow.
inline constexpr char kCountsFollow = 'b';      // Its packet stands in for the next record's.

// The records that an exporter has given for one flow so far. Exporters write one for each
// direction, and another whenever a timer runs out.
class JoinedRecords {
 public:
  explicit JoinedRecords(FlowUpdate&& record);
  // From what AsRecord() and longest() gave.
  JoinedRecords(Flow record, Microseconds longest) : JoinedRecords({.flow = std::move(record)}) {
    longest_ = longest;
  }

  // Takes `next`, which has the same ends, unless it belongs to another flow.
  bool TryAppend(JoinedRecords next);
  // From now on, further records change neither the flow's start nor its originator.
  void Fix();
  void TakeName(const Flow& named);

  // With the state, history and payload bytes that the records suggest.
  FlowUpdate Whole() const;
  // One record that stands for all.
  Flow AsRecord() const;

  const Flow& totals() const { return flow_; }
  Microseconds longest() const { return longest_; }
  // Whether the record of the other direction may still come.
  bool lacks_reply() const { return !has_direction_ && !is_two_way(); }
  bool awaits_counts() const { return awaits_counts_; }
  // Whether it must have had a reply, since TCP sends data only after one.
  bool is_established() const;
  // How long after the last record, or after the flow's end, an exporter may send the next.
  Microseconds Patience() const;

 private:
  struct Side {
    uint8_t flags = 0;
    bool has_syn_if_first = false;
    Microseconds start{};
  };

  const FlowEnd& End(size_t side) const { return side == 0 ? flow_.originator : flow_.responder; }
  bool is_two_way() const { return End(0).packets > 0 && End(1).packets > 0; }
  uint8_t FlagsOfSide(size_t side) const;
  uint8_t AllFlags() const { return FlagsOfSide(0) | FlagsOfSide(1); }
  bool IsClosed() const;
  bool IsReversed() const;
  bool IsContinuedBy(const JoinedRecords& next) const;
  bool IsSameConnection(const JoinedRecords& next, Microseconds pause) const;
  void SwapEnds();

  Flow flow_;
  std::array<Side, 2> sides_;  // The originator's and the responder's.
  Microseconds longest_;       // Of one record. A long one shows the exporter's active timeout.
  uint16_t label_;
  bool has_direction_;
  bool awaits_counts_ = flow_.history.find(kCountsFollow) != std::string::npos;
  bool is_paired_ = false;  // The two directions came in different records.
  bool is_fixed_ = false;
};

}  // namespace neuropulse
