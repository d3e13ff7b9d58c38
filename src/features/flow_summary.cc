#include "features/flow_summary.h"

#include <algorithm>

#include "base/records.h"
#include "net/protocols.h"

namespace neuropulse {
namespace {

bool HasAny(const Flow& flow, std::string_view letters) {
  return std::ranges::find_first_of(flow.history, letters) != flow.history.end();
}

// Zeek's history has capitals for the originator. It is a few letters, too few for memchr.
bool Did(const Flow& flow, bool is_originator, char capital) {
  const char letter = is_originator ? capital : static_cast<char>(capital - 'A' + 'a');
  return std::ranges::find(flow.history, letter) != flow.history.end();
}
bool SourceDid(const FlowUpdate& update, char capital) {
  return Did(update.flow, !update.is_reversed, capital);
}
bool TargetDid(const FlowUpdate& update, char capital) {
  return Did(update.flow, update.is_reversed, capital);
}

bool OnlyReset(const Flow& flow, bool is_originator) {
  return Did(flow, is_originator, 'R') && !HasAny(flow, is_originator ? "SHADFIQ" : "shadfiq");
}

// A connection that is past its handshake has two directions, even if sampling caught only one.
bool IsHalfSampled(const Flow& flow) {
  return flow.sampling_rate > 1 && flow.protocol == kTcp &&
         (flow.originator.packets == 0 || flow.responder.packets == 0) && HasAny(flow, "ADFadf");
}

bool HasSyn(const FlowUpdate& update) {
  const Flow& flow = update.flow;
  if (flow.protocol != kTcp) return false;
  if (IsHalfSampled(flow)) return true;
  if (!flow.history.empty()) return SourceDid(update, 'S') || TargetDid(update, 'H');
  // Where the flags are unknown, a flow from a client's port is taken to begin as nearly all do.
  return flow.state != FlowState::kOth && !update.is_reversed;
}

// A log may lack packet counts, and then has only payload and state to go by.
bool WasAnswered(const FlowUpdate& update) {
  const Flow& flow = update.flow;
  if (update.target().packets > 0 || TargetDid(update, 'C')) return true;
  if (update.source().packets > 0 || SourceDid(update, 'C')) return false;
  return update.target().payload_bytes > 0 ||
         (flow.state != FlowState::kS0 && flow.state != FlowState::kSh &&
          flow.state != FlowState::kRstos0 && flow.state != FlowState::kOth);
}

// Zeek drops packets whose checksum was left to the network card, and notes a C.
bool WasDropped(const FlowEnd& end, bool noted) { return noted && end.payload_bytes == 0; }

bool SourceReplies(const FlowUpdate& update) {
  if (update.flow.protocol == kTcp) return SourceDid(update, 'H') || update.is_reversed;
  return ComesFromServer(update.flow.protocol, update.source().port, update.target().port);
}

// For TCP without flags. A host resets each SYN at a closed port, whereas a SYN-ACK has options and
// is acknowledged.
bool SeemsRefused(const FlowUpdate& update) {
  const FlowEnd& source = update.source();
  const FlowEnd& target = update.target();
  return update.flow.state == FlowState::kUnknown && source.packets <= target.packets &&
         source.payload_bytes + target.payload_bytes == 0 && HasBareHeaders(target);
}

Outcome OutcomeOf(const FlowUpdate& update, bool is_one_way) {
  const Flow& flow = update.flow;
  const bool has_data = update.source().payload_bytes + update.target().payload_bytes > 0;
  if (!WasAnswered(update)) {
    // Who goes on after the SYN has had an answer, by a path that the sensor does not see.
    const bool went_on = (SourceDid(update, 'S') || SourceDid(update, 'H')) &&
                         SourceDid(update, 'D') && SourceDid(update, 'A');
    if (went_on || is_one_way || IsHalfSampled(flow) ||
        (SourceDid(update, 'C') && update.source().packets == 0))
      return Outcome::kHalfSeen;
    return SourceReplies(update) && !IsGroupAddress(update.target().address) ? Outcome::kUnrequested
                                                                             : Outcome::kUnanswered;
  }
  if (flow.protocol != kTcp) return Outcome::kExchange;
  const bool turned_away =
      SeemsRefused(update) || (TargetDid(update, 'R') && !TargetDid(update, 'H') &&
                               !TargetDid(update, 'D') && !TargetDid(update, 'A'));
  if (turned_away && SourceReplies(update)) return Outcome::kUnrequested;
  if (turned_away || (flow.state == FlowState::kRej && !TargetDid(update, 'H')))
    return Outcome::kRefused;
  return has_data ? Outcome::kExchange : Outcome::kEmpty;
}

Sent SentBy(const FlowEnd& end, bool is_unseen) {
  if (is_unseen) return {kMissing, kMissing, kMissing};
  const auto packets = static_cast<float>(end.packets);
  const auto payload = static_cast<float>(end.payload_bytes);
  if (end.packets == 0) return {0, 0, 0};
  const float ip_bytes =
      std::max(0.0F, static_cast<float>(end.ip_bytes) - (end.address.is_v4() ? 0 : 20 * packets));
  // Payload comes from sequence numbers, which a stray packet can put far ahead.
  return {packets, ip_bytes, end.ip_bytes > 0 ? std::min(payload, ip_bytes) : payload};
}

}  // namespace

void SettleDirection(FlowUpdate& update) {
  const Flow& flow = update.flow;
  if (HasAny(flow, "CS") || IsHalfSampled(flow) || IsGroupAddress(flow.responder.address) ||
      flow.responder.packets == 0)
    return;
  const bool only_refused = OnlyReset(flow, true) && !OnlyReset(flow, false);
  update.is_reversed = flow.originator.packets == 0 || only_refused ||
                       (!HasAny(flow, "h") &&
                        ComesFromServer(flow.protocol, flow.originator.port, flow.responder.port));
}

bool IsLoneReply(const FlowUpdate& update) {
  return update.is_reversed && update.target().packets == 0 &&
         (update.source().payload_bytes > 0 || SourceDid(update, 'H') || SourceDid(update, 'R'));
}

uint32_t ServiceOf(const FlowUpdate& update) {
  return uint32_t{update.flow.protocol} << 16 |
         (IsIcmp(update.flow.protocol) ? update.source() : update.target()).port;
}

FlowSummary::FlowSummary(const FlowUpdate& update, bool is_one_way)
    : outcome(OutcomeOf(update, is_one_way)),
      has_syn(HasSyn(update)),
      sent(SentBy(update.source(), WasDropped(update.source(), SourceDid(update, 'C')) ||
                                       ((is_one_way || IsHalfSampled(update.flow)) &&
                                        update.source().packets == 0))),
      received(SentBy(update.target(), outcome == Outcome::kHalfSeen ||
                                           WasDropped(update.target(), TargetDid(update, 'C')))),
      seconds(std::chrono::duration<float>(update.flow.duration).count()),
      new_share(1),
      new_seconds(std::chrono::duration<float>(update.flow.duration - update.earlier.age).count()),
      service(ServiceOf(update)) {
  const uint64_t packets = FlowProgress::Of(update.flow).packets;
  if (packets > 0) {
    new_share = static_cast<float>(packets - update.earlier.packets) / static_cast<float>(packets);
  } else {
    sent = {kMissing, kMissing, static_cast<float>(update.source().payload_bytes)};
    received = {kMissing, kMissing, static_cast<float>(update.target().payload_bytes)};
  }
  // At 1 in 1,000, any packet that happens to be caught would update like a flood.
  constexpr float kMostForThinSample = 100;
  if (!IsThinSample(update.flow) || update.flow.sampling_rate <= kMostForThinSample) return;
  for (Sent* end : {&sent, &received}) {
    for (float* amount : {&end->packets, &end->ip_bytes, &end->payload_bytes})
      *amount *= kMostForThinSample / update.flow.sampling_rate;
  }
}

}  // namespace neuropulse
