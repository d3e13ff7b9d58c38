#include "context/contact.h"

#include <algorithm>

#include "base/records.h"
#include "traffic/protocols.h"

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
bool SourceDid(const Look& look, char capital) {
  return Did(look.flow, !look.is_reversed, capital);
}
bool TargetDid(const Look& look, char capital) { return Did(look.flow, look.is_reversed, capital); }

bool OnlyReset(const Flow& flow, bool is_originator) {
  return Did(flow, is_originator, 'R') && !HasAny(flow, is_originator ? "SHADFIQ" : "shadfiq");
}

// A connection that is past its handshake has two directions, even if sampling caught only one.
bool IsHalfSampled(const Flow& flow) {
  return flow.sampling_rate > 1 && flow.protocol == kTcp &&
         (flow.originator.packets == 0 || flow.responder.packets == 0) && HasAny(flow, "ADFadf");
}

bool HasSyn(const Look& look) {
  const Flow& flow = look.flow;
  if (flow.protocol != kTcp) return false;
  if (IsHalfSampled(flow)) return true;
  if (!flow.history.empty()) return SourceDid(look, 'S') || TargetDid(look, 'H');
  return flow.state != FlowState::kOth && !look.is_reversed;
}

// A log may lack packet counts, and then has only payload and state to go by.
bool WasAnswered(const Look& look) {
  const Flow& flow = look.flow;
  if (look.target().packets > 0 || TargetDid(look, 'C')) return true;
  if (look.source().packets > 0 || SourceDid(look, 'C')) return false;
  return look.target().payload_bytes > 0 ||
         (flow.state != FlowState::kS0 && flow.state != FlowState::kSh &&
          flow.state != FlowState::kRstos0 && flow.state != FlowState::kOth);
}

// Zeek drops packets whose checksum was left to the network card, and notes a C.
bool WasDropped(const FlowEnd& end, bool noted) { return noted && end.payload_bytes == 0; }

bool SourceReplies(const Look& look) {
  if (look.flow.protocol == kTcp) return SourceDid(look, 'H') || look.is_reversed;
  return ComesFromServer(look.flow.protocol, look.source().port, look.target().port);
}

Outcome OutcomeOf(const Look& look) {
  const Flow& flow = look.flow;
  const bool has_data = look.source().payload_bytes + look.target().payload_bytes > 0;
  if (!WasAnswered(look)) {
    // Who goes on after the SYN has had an answer, by a path that the sensor does not see.
    const bool went_on = (SourceDid(look, 'S') || SourceDid(look, 'H')) && SourceDid(look, 'D') &&
                         SourceDid(look, 'A');
    if (went_on || IsHalfSampled(flow) || (SourceDid(look, 'C') && look.source().packets == 0))
      return Outcome::kHalfSeen;
    return SourceReplies(look) && !IsGroupAddress(look.target().address) ? Outcome::kUnrequested
                                                                         : Outcome::kUnanswered;
  }
  if (flow.protocol != kTcp) return Outcome::kExchange;
  const bool turned_away = TargetDid(look, 'R') && !TargetDid(look, 'H') && !TargetDid(look, 'D') &&
                           !TargetDid(look, 'A');
  if (turned_away && SourceReplies(look)) return Outcome::kUnrequested;
  if (turned_away || (flow.state == FlowState::kRej && !TargetDid(look, 'H')))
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

void SettleDirection(Look& look) {
  const Flow& flow = look.flow;
  if (HasAny(flow, "CS") || IsHalfSampled(flow) || IsGroupAddress(flow.responder.address) ||
      flow.responder.packets == 0)
    return;
  const bool only_refused = OnlyReset(flow, true) && !OnlyReset(flow, false);
  look.is_reversed = flow.originator.packets == 0 || only_refused ||
                     (!HasAny(flow, "h") &&
                      ComesFromServer(flow.protocol, flow.originator.port, flow.responder.port));
}

Contact::Contact(const Look& look)
    : outcome(OutcomeOf(look)),
      has_syn(HasSyn(look)),
      sent(SentBy(look.source(), WasDropped(look.source(), SourceDid(look, 'C')) ||
                                     (IsHalfSampled(look.flow) && look.source().packets == 0))),
      received(SentBy(look.target(), outcome == Outcome::kHalfSeen ||
                                         WasDropped(look.target(), TargetDid(look, 'C')))),
      seconds(std::chrono::duration<float>(look.flow.duration).count()),
      new_share(1),
      new_seconds(std::chrono::duration<float>(look.flow.duration - look.earlier.age).count()),
      service(uint32_t{look.flow.protocol} << 16 |
              (IsIcmp(look.flow.protocol) ? look.source() : look.target()).port) {
  const uint64_t packets = Mark::Of(look.flow).packets;
  if (packets > 0) {
    new_share = static_cast<float>(packets - look.earlier.packets) / static_cast<float>(packets);
  } else {
    sent = {kMissing, kMissing, static_cast<float>(look.source().payload_bytes)};
    received = {kMissing, kMissing, static_cast<float>(look.target().payload_bytes)};
  }
  // At 1 in 1,000, any packet that happens to be caught would look like a flood.
  constexpr float kMostForThinSample = 100;
  if (!IsThinSample(look.flow) || look.flow.sampling_rate <= kMostForThinSample) return;
  for (Sent* end : {&sent, &received}) {
    for (float* amount : {&end->packets, &end->ip_bytes, &end->payload_bytes})
      *amount *= kMostForThinSample / look.flow.sampling_rate;
  }
}

}  // namespace neuropulse
