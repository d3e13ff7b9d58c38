#include "decode/tcp_tracker.h"

#include <cctype>
#include <utility>

#include "net/protocols.h"

namespace neuropulse {
namespace {

constexpr size_t kLongestHistory = 30;
// A number that lies further ahead, with no data to bear it out, is stray or forged.
constexpr int32_t kLongestGap = 1 << 24;
constexpr uint8_t kControl = kSyn | kFin | kRst;

enum Kind : uint8_t { kSynKind, kFinKind, kRstKind, kAckKind, kDataKind, kFinRstKind, kMixedKind };

int32_t Ahead(uint32_t sequence, uint32_t of) { return static_cast<int32_t>(sequence - of); }

// The history notes the 1st, 10th, 100th and so on.
bool IsPowerOfTen(uint32_t count) {
  while (count >= 10 && count % 10 == 0) count /= 10;
  return count == 1;
}

}  // namespace

void TcpTracker::Side::Reach(uint32_t sequence) {
  if (Ahead(sequence, reached) <= 0) return;
  length += sequence - reached;
  reached = sequence;
}

// Each kind is noted once. SYN, FIN and RST are noted again when they come at another place.
// The result is 0 if there is nothing to note.
char TcpTracker::KindLetter(const Packet& packet, Side& own) {
  const auto note = [&](Kind kind, char letter) {
    const uint32_t place = packet.sequence + (kind == kFinKind ? packet.payload_bytes : 0);
    const bool moved = kind <= kRstKind && std::exchange(own.marks[kind], place) != place;
    const bool is_new = moved || (own.letters & 1 << kind) == 0;
    own.letters |= 1 << kind;
    return is_new ? letter : '\0';
  };
  const uint8_t control = packet.flags & kControl;
  const bool acknowledges = (packet.flags & kAck) != 0;
  if (control == kSyn) return note(kSynKind, acknowledges ? 'H' : 'S');
  if (control == kFin) return note(kFinKind, 'F');
  if (control == kRst) return note(kRstKind, 'R');
  if (control != 0)
    return (control | kSyn) == kControl ? note(kFinRstKind, 'I') : note(kMixedKind, 'Q');
  if (packet.payload_bytes > 0) return note(kDataKind, 'D');
  return acknowledges ? note(kAckKind, 'A') : '\0';
}

// Returns true if the packet only repeats data.
bool TcpTracker::CountBytes(const Packet& packet, Side& own, Side& peer) {
  const bool is_syn = (packet.flags & kSyn) != 0;
  const auto start = [](Side& side, uint32_t initial) {
    side.initial = initial;
    side.sent = side.reached = initial + 1;
    side.length = 0;
  };
  if (own.phase == kSilent || (is_syn && !own.HasClosed() && packet.sequence != own.initial)) {
    start(own, packet.sequence - (is_syn ? 0 : 1));
  }
  if ((packet.flags & kRst) != 0 || own.phase == kReset)
    return false;  // Its numbers can be anything.
  if ((packet.flags & kAck) != 0 && packet.acknowledged != 0) {
    if (peer.phase == kSilent) start(peer, packet.acknowledged - 1);
    if (peer.phase != kSynSent && Ahead(packet.acknowledged, peer.reached) < kLongestGap)
      peer.Reach(packet.acknowledged);
  }
  const uint32_t end = packet.sequence + packet.payload_bytes + (is_syn ? 1 : 0) +
                       ((packet.flags & kFin) != 0 ? 1 : 0);
  if (Ahead(end, own.sent) <= 0) return packet.payload_bytes > 0;
  if (packet.payload_bytes == 0 && Ahead(end, own.reached) >= kLongestGap) return false;
  own.sent = end;
  own.Reach(end);
  return false;
}

void TcpTracker::Advance(const Packet& packet, bool from_originator, Side& own, Side& peer) {
  const auto has = [&](uint8_t flag) { return (packet.flags & flag) != 0; };
  if (has(kRst)) {
    // After both FINs, a reset only answers a straggler.
    if (own.phase != kFinished || peer.phase != kFinished) own.phase = kReset;
  } else if (has(kFin)) {
    own.sent_fin = true;
    if (own.HasClosed()) return;
    own.phase = kFinished;
    if (peer.sent_fin) peer.phase = kFinished;
  } else if (own.phase != kSilent) {
    return;
  } else if (has(kSyn)) {
    own.phase = from_originator && peer.phase != kOpen ? kSynSent : kOpen;
    if (peer.phase == kSynSent) peer.phase = kOpen;
  } else if (has(kAck) && peer.phase == kOpen) {
    own.phase = kOpen;                                              // Its SYN was not captured.
  } else if (peer.phase != kSynSent || packet.payload_bytes > 0) {  // A bare ACK answers no SYN.
    own.phase = kMidstream;
  }
}

void TcpTracker::Add(const Packet& packet, bool from_originator, std::string& history) {
  Side& own = sides_[from_originator ? 0 : 1];
  Side& peer = sides_[from_originator ? 1 : 0];
  const auto note = [&](char letter) {
    if (history.size() < kLongestHistory)
      history += from_originator ? letter : static_cast<char>(std::tolower(letter));
  };
  if (const char letter = KindLetter(packet, own); letter != '\0') note(letter);
  const bool stalls = packet.window_is_zero && (packet.flags & kRst) == 0 && own.phase != kReset &&
                      peer.phase != kFinished;
  if (stalls && IsPowerOfTen(++own.zero_windows)) note('W');
  if (CountBytes(packet, own, peer) && IsPowerOfTen(++own.repeats)) note('T');
  Advance(packet, from_originator, own, peer);
}

bool TcpTracker::IsReusedBy(const Packet& packet) const {
  const bool answers = (packet.flags & kAck) != 0;
  if ((packet.flags & kSyn) == 0 || (answers && sides_[0].phase != kSilent)) return false;
  return sides_[0].HasClosed() || sides_[1].HasClosed() ||
         packet.sequence != sides_[answers ? 1 : 0].initial;
}

bool TcpTracker::IsContinuedBy(const Packet& packet, bool from_originator) const {
  const Side& own = sides_[from_originator ? 0 : 1];
  const Side& peer = sides_[from_originator ? 1 : 0];
  if (own.phase != kSilent) {
    constexpr uint32_t kLongestLoss = 1 << 16;
    return (packet.flags & kSyn) == 0 && packet.sequence - own.sent < kLongestLoss;
  }
  const uint32_t slack = peer.phase == kSynSent && peer.length == 0 ? 0 : kLongestGap;
  return (packet.flags & kAck) != 0 && packet.acknowledged - peer.sent + slack <= 2 * slack;
}

bool TcpTracker::IsUnansweredAttempt() const {
  return sides_[0].phase == kSynSent && sides_[1].phase == kSilent;
}

bool TcpTracker::IsOver() const {
  const auto [earlier, later] = std::minmax(sides_[0].phase, sides_[1].phase);
  return later == kReset || (later == kFinished && (earlier == kFinished || earlier == kSilent));
}

FlowState TcpTracker::State() const {
  const auto& [originator, responder] = sides_;
  if (responder.phase == kReset) {
    const bool no_data = originator.PayloadBytes() + responder.PayloadBytes() == 0;
    if (originator.phase == kSynSent || (originator.phase == kReset && no_data))
      return FlowState::kRej;
    return originator.LacksHandshake() ? FlowState::kRstrh : FlowState::kRstr;
  }
  if (originator.phase == kReset) {
    if (!responder.LacksHandshake()) return FlowState::kRsto;
    const bool only_syn =
        (originator.letters & ~(1 << kDataKind)) == (1 << kSynKind | 1 << kRstKind);
    return only_syn ? FlowState::kRstos0 : FlowState::kOth;
  }
  if (originator.phase == kFinished) {
    if (responder.phase == kFinished) return FlowState::kSf;
    return responder.LacksHandshake() ? FlowState::kSh : FlowState::kS2;
  }
  if (responder.phase == kFinished)
    return originator.LacksHandshake() ? FlowState::kShr : FlowState::kS3;
  if (IsUnansweredAttempt()) return FlowState::kS0;
  return originator.phase == kOpen && responder.phase == kOpen ? FlowState::kS1 : FlowState::kOth;
}

void TcpTracker::Describe(Flow& flow) const {
  flow.state = State();
  flow.originator.payload_bytes = sides_[0].PayloadBytes();
  flow.responder.payload_bytes = sides_[1].PayloadBytes();
}

}  // namespace neuropulse
