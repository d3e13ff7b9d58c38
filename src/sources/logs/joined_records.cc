#include "sources/logs/joined_records.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "net/protocols.h"
#include "sources/logs/estimates.h"

namespace neuropulse {
namespace {

// The meter's timeouts. Logged times may be whole seconds, so a pause of 59 may have been a minute.
constexpr Microseconds kHandshakePause = std::chrono::seconds(5);
constexpr Microseconds kDatagramPause = std::chrono::seconds(59);
constexpr Microseconds kSegmentPause = std::chrono::minutes(5);

constexpr Microseconds kReplyPause = std::chrono::seconds(60);
// The shortest inactive timeout that routers have by default.
constexpr Microseconds kInactivePause = std::chrono::seconds(15);

Microseconds EndTimeOf(const Flow& flow) { return flow.start + flow.duration; }

uint64_t CappedSum(uint64_t first, uint64_t second) {
  constexpr uint64_t kMost = 1'000'000'000'000'000'000;  // As for one record.
  return std::min(first + second, kMost);
}

}  // namespace

JoinedRecords::JoinedRecords(FlowUpdate&& record)
    : flow_(std::move(record.flow)),
      longest_(flow_.duration),
      label_(record.label),
      has_direction_(flow_.history.find(kDirectionIsKnown) != std::string::npos) {
  const std::string_view letters = flow_.history;
  const size_t split = letters.find(kReplyFlagsFollow);
  const std::array halves = {letters.substr(0, split), letters.substr(split + 1)};
  for (const size_t side : {0, 1}) {
    if (End(side).packets == 0) continue;
    sides_[side] = {FlagsOf(halves[side]), halves[side].find(kSynIfFirst) != std::string::npos,
                    flow_.start};
  }
  flow_.history.clear();
  if (End(0).packets == 0 && End(1).packets > 0 && !has_direction_) SwapEnds();
}

void JoinedRecords::SwapEnds() {
  std::swap(flow_.originator, flow_.responder);
  std::swap(sides_[0], sides_[1]);
}

// The responder has sent a SYN only if the originator has.
uint8_t JoinedRecords::FlagsOfSide(size_t side) const {
  const bool is_opened = sides_[0].has_syn_if_first || (sides_[0].flags & kSyn) != 0;
  return sides_[side].flags | (sides_[side].has_syn_if_first && is_opened ? kSyn : 0);
}

bool JoinedRecords::IsClosed() const {
  const auto has_finished = [&](size_t side) {
    return End(side).packets == 0 || (sides_[side].flags & kFin) != 0;
  };
  return (AllFlags() & kRst) != 0 || (has_finished(0) && has_finished(1));
}

bool JoinedRecords::is_established() const {
  return (AllFlags() & (kAck | kPush)) == (kAck | kPush);
}

Microseconds JoinedRecords::Patience() const {
  if (awaits_counts_) return 2 * kSegmentPause;
  if (flow_.protocol != kTcp) return longest_ + kReplyPause;
  return longest_ + (IsClosed() || AllFlags() == kSyn ? kReplyPause : kSegmentPause);
}

bool JoinedRecords::IsSameConnection(const JoinedRecords& next, Microseconds pause) const {
  // The flags that an end which was heard before sends in `next`.
  const auto again = [&](size_t side) {
    return End(side).packets > 0 ? next.sides_[side].flags : 0;
  };
  // A log may be sorted in another way than by time.
  const auto precedes = [&](size_t side) {
    return again(side) == 0 ||
           (next.flow_.start < sides_[side].start && (sides_[side].flags & kSyn) == 0);
  };
  if (precedes(0) && precedes(1) && !next.IsClosed()) return pause <= kSegmentPause;
  const bool opens = ((again(0) | again(1)) & kSyn) != 0;
  if (!IsClosed()) {
    const bool repeats_handshake =
        next.AllFlags() == (kSyn | kAck) && !next.is_two_way() && (AllFlags() & kSyn) != 0;
    if (!opens) return pause <= kSegmentPause;
    return std::chrono::abs(next.flow_.start - flow_.start) < kHandshakePause ||
           (repeats_handshake && pause <= kReplyPause);
  }
  const bool resets_again =
      is_two_way() && (((again(0) & sides_[0].flags) | (again(1) & sides_[1].flags)) & kRst) != 0;
  if (opens || resets_again || next.sides_[0].has_syn_if_first) return false;
  // Argus's word FIN does not say that only one end has closed.
  const bool is_last_fin = is_two_way() && (AllFlags() & kRst) == 0 &&
                           (next.AllFlags() & kFin) != 0 &&
                           FlowProgress::Of(next.flow_).packets <= 2;
  return pause <= (is_last_fin ? kSegmentPause : kHandshakePause);
}

bool JoinedRecords::IsContinuedBy(const JoinedRecords& next) const {
  if (next.flow_.sampling_rate != flow_.sampling_rate ||
      (label_ != next.label_ && label_ != kUnlabelled && next.label_ != kUnlabelled))
    return false;
  const Microseconds pause =
      std::max(flow_.start, next.flow_.start) - std::min(EndTimeOf(flow_), EndTimeOf(next.flow_));
  if (awaits_counts_) return pause <= 2 * kSegmentPause;
  const auto is_in_both = [&](size_t side) {
    return End(side).packets > 0 && next.End(side).packets > 0;
  };
  if (!is_in_both(0) && !is_in_both(1)) return pause <= kReplyPause;
  const bool is_tcp = flow_.protocol == kTcp;
  if (is_tcp && (AllFlags() | next.AllFlags()) != 0) return IsSameConnection(next, pause);
  // A server's records begin no connection by themselves.
  if (is_tcp && lacks_reply() && next.lacks_reply() && IsReversed()) return pause <= kSegmentPause;
  // Only the times tell. After a record that an active timeout cut, the pause is no longer than the
  // record. A short exchange and a long pause are a flow that the exporter saw end.
  const Microseconds longest = std::max(longest_, next.longest_);
  return pause < (is_tcp ? std::clamp(longest, kHandshakePause, kSegmentPause)
                         : std::clamp(longest, kInactivePause, kDatagramPause));
}

bool JoinedRecords::TryAppend(JoinedRecords next) {
  if (next.End(0).address != End(0).address || next.End(0).port != End(0).port) next.SwapEnds();
  if (!IsContinuedBy(next)) return false;
  if (std::exchange(awaits_counts_, next.awaits_counts_))
    flow_.originator.packets = flow_.originator.ip_bytes = 0;
  is_paired_ |= !is_two_way() && !next.is_two_way();
  for (const size_t side : {0, 1}) {
    FlowEnd& end = side == 0 ? flow_.originator : flow_.responder;
    if (end.packets == 0) sides_[side] = next.sides_[side];
    if (next.End(side).packets > 0)
      sides_[side].start = std::min(sides_[side].start, next.flow_.start);
    sides_[side].flags |= next.sides_[side].flags;
    end.packets = CappedSum(end.packets, next.End(side).packets);
    end.ip_bytes = CappedSum(end.ip_bytes, next.End(side).ip_bytes);
  }
  const Microseconds end = std::max(EndTimeOf(flow_), EndTimeOf(next.flow_));
  if (!is_fixed_) flow_.start = std::min(flow_.start, next.flow_.start);
  flow_.duration = end - flow_.start;
  longest_ = std::max(longest_, next.longest_);
  if (label_ == kUnlabelled) label_ = next.label_;
  return true;
}

// Times are often whole seconds, or the same for both directions, so flags and ports speak first.
bool JoinedRecords::IsReversed() const {
  if (has_direction_ || IsGroupAddress(End(1).address)) return false;
  const auto only_opens = [&](size_t side) { return (sides_[side].flags & (kSyn | kAck)) == kSyn; };
  const auto only_accepts = [&](size_t side) {
    return sides_[side].flags == (kSyn | kAck) && End(side).packets == 1;
  };
  const auto is_server = [&](size_t side) {
    return ComesFromServer(flow_.protocol, End(side).port, End(1 - side).port);
  };
  const auto only_resets = [&](size_t side) {
    if (AllFlags() != 0) return (sides_[side].flags & ~kAck) == kRst;
    return flow_.protocol == kTcp && HasBareHeaders(End(side)) &&
           End(side).packets <= End(1 - side).packets;
  };
  if (!is_two_way()) return !only_opens(0) && (only_accepts(0) || is_server(0));
  if (IsIcmp(flow_.protocol)) return !IsIcmpRequest(flow_.protocol, End(0).port);
  if (only_opens(0) || only_opens(1)) return !only_opens(0);
  if (!is_paired_) return is_server(0);
  if (only_accepts(0) != only_accepts(1)) return only_accepts(0);
  if (is_server(0) != is_server(1)) return is_server(0);
  if (only_resets(0) != only_resets(1)) return only_resets(0);
  if (sides_[0].start != sides_[1].start) return sides_[1].start < sides_[0].start;
  return End(0).port < End(1).port;  // Clients draw theirs from the top.
}

void JoinedRecords::Fix() {
  if (IsReversed()) SwapEnds();
  has_direction_ = is_fixed_ = true;
}

void JoinedRecords::TakeName(const Flow& named) {
  if (flow_.service.empty()) flow_.service = named.service;
  if (!flow_.server_name.empty()) return;
  flow_.server_name = named.server_name;
  flow_.is_proxied = named.is_proxied;
}

FlowUpdate JoinedRecords::Whole() const {
  FlowUpdate whole{.flow = flow_, .origin = Origin::kLog, .label = label_};
  const size_t originator = IsReversed() ? 1 : 0;
  if (originator == 1) std::swap(whole.flow.originator, whole.flow.responder);
  EstimatePayload(whole.flow);
  EstimateState(whole.flow, FlagsOfSide(originator), FlagsOfSide(1 - originator));
  return whole;
}

Flow JoinedRecords::AsRecord() const {
  JoinedRecords settled = *this;
  if (is_two_way()) settled.Fix();
  Flow record = settled.flow_;
  record.history =
      LettersOf(settled.FlagsOfSide(0)) + kReplyFlagsFollow + LettersOf(settled.FlagsOfSide(1));
  if (settled.has_direction_) record.history += kDirectionIsKnown;
  if (awaits_counts_) record.history += kCountsFollow;
  return record;
}

}  // namespace neuropulse
