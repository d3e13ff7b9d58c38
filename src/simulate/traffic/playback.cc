#include "simulate/traffic/playback.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

#include "net/protocols.h"
#include "simulate/traffic/payloads.h"

namespace neuropulse::sim {
namespace {

// In microseconds.
constexpr double kPromptReply = 30e3;
constexpr double kPauseOfMessages = 1e6;

// Gives each part what it needs, if that much is left, and shares the rest out by weight.
std::vector<uint64_t> Apportion(uint64_t total, std::vector<uint64_t> needs,
                                const std::vector<uint64_t>& weights) {
  for (uint64_t& need : needs) {
    if (need > total) need = 0;
    total -= need;
  }
  uint64_t weight_left = std::accumulate(weights.begin(), weights.end(), uint64_t{0});
  for (size_t i = 0; weight_left > 0; weight_left -= weights[i++]) {
    const double share = static_cast<double>(weights[i]) / static_cast<double>(weight_left);
    const auto amount = static_cast<uint64_t>(share * static_cast<double>(total));
    needs[i] += amount;
    total -= amount;
  }
  return needs;
}

}  // namespace

Playback::Playback(const Flow& flow)
    : start_(flow.start),
      duration_(flow.duration),
      ends_{flow.originator, flow.responder},
      protocol_(flow.protocol),
      history_(flow.history) {
  if (!flow.events.empty() || !flow.messages.empty()) Plan(flow);
  if (turns_.empty()) {
    turns_.push_back({.step = static_cast<double>(duration_.count()) /
                              static_cast<double>(std::max<uint64_t>(Total(), 2) - 1),
                      .packets = {ends_[0].packets, ends_[1].packets},
                      .payload = {ends_[0].payload_bytes, ends_[1].payload_bytes}});
  }
  SkipEndedTurns();
}

std::vector<Playback::Turn> Playback::TurnsOfMessages(const Flow& flow) const {
  std::vector<Turn> turns;
  uint64_t left = ends_[0].payload_bytes;
  for (const ClientMessage& message : flow.messages) {
    const uint64_t bytes = std::min<uint64_t>(message.bytes, left);
    turns.push_back({.begin = 1e3 * message.milliseconds, .payload = {bytes, 0}});
    left -= bytes;
  }
  // A flow keeps only its latest messages, so any other data came before them.
  if (left > 0 && turns.front().begin >= kPauseOfMessages) turns.insert(turns.begin(), Turn());
  turns.front().payload[0] += left;

  size_t free = 0;
  for (const Event& event : flow.events) {
    const auto time = static_cast<double>((event.time - start_).count());
    while (free + 1 < turns.size() && turns[free + 1].begin <= time) ++free;
    if (free == turns.size()) break;
    auto [request, reply] = Encode(event, protocol_);
    turns[free++].heads = {std::move(request), std::move(reply)};
  }
  return turns;
}

std::vector<Playback::Turn> Playback::TurnsOfEvents(const Flow& flow, uint64_t most) const {
  std::vector<Turn> turns;
  for (const Event& event : flow.events) {
    if (turns.size() == most) break;
    auto [request, reply] = Encode(event, protocol_);
    if (request.empty() && reply.empty()) continue;
    turns.push_back({.begin = static_cast<double>((event.time - start_).count()),
                     .heads = {std::move(request), std::move(reply)}});
  }
  return turns;
}

// If `by_payload`, the turns have this side's bytes already.
void Playback::ShareOut(size_t side, uint64_t packets, bool by_payload) {
  std::vector<uint64_t> needs;
  std::vector<uint64_t> bytes;
  for (const Turn& turn : turns_) {
    needs.push_back(side == 0 || !turn.heads[side].empty() ? 1 : 0);
    bytes.push_back(by_payload ? turn.payload[side] : 1);
  }
  const std::vector<uint64_t> counts = Apportion(packets, needs, bytes);
  if (!by_payload) {
    for (size_t i = 0; i < turns_.size(); ++i)
      needs[i] = counts[i] == 0 ? 0 : turns_[i].heads[side].size();
    bytes = Apportion(ends_[side].payload_bytes, needs, counts);
  }
  for (size_t i = 0; i < turns_.size(); ++i) {
    turns_[i].packets[side] = counts[i];
    turns_[i].payload[side] = bytes[i];
    if (turns_[i].heads[side].size() > bytes[i]) turns_[i].heads[side].clear();
  }
}

void Playback::Plan(const Flow& flow) {
  Turn opening;
  Turn closing;
  std::array<uint64_t, 2> carriers = {ends_[0].packets, ends_[1].packets};
  for (size_t side = 0; side < 2 && protocol_ == kTcp; ++side) {
    carriers[side] -= opening.packets[side] = carriers[side] > 0 && Did(side, "SH") ? 1 : 0;
    carriers[side] -= closing.packets[side] = carriers[side] > 0 && Did(side, "FR") ? 1 : 0;
  }
  if (ends_[0].payload_bytes == 0) return;
  // Each datagram can hold an event, so their times say more than those of the messages.
  const bool has_messages = !flow.messages.empty() && flow.messages.size() <= carriers[0] &&
                            (protocol_ == kTcp || flow.events.size() < 2);
  turns_ = has_messages ? TurnsOfMessages(flow) : TurnsOfEvents(flow, carriers[0]);
  if (turns_.size() > carriers[0]) turns_.clear();
  if (turns_.empty()) return;
  ShareOut(0, carriers[0], has_messages);
  ShareOut(1, carriers[1], false);

  const auto size = [](const Turn& turn) {
    return static_cast<double>(turn.packets[0] + turn.packets[1]);
  };
  const auto duration = static_cast<double>(duration_.count());
  opening.step = closing.step = std::min(kPromptReply, duration / static_cast<double>(Total()));
  const double opened = size(opening) * opening.step;
  closing.begin = std::max(opened, duration - std::max(0.0, size(closing) - 1) * closing.step);
  if (size(opening) == 0) turns_.front().begin = 0;
  double end = closing.begin;
  for (size_t i = turns_.size(); i > 0; --i) {
    Turn& turn = turns_[i - 1];
    turn.begin = std::clamp(turn.begin, opened, end);
    // A message has no pause inside it, and leaves one before the next.
    const double gap = end - turn.begin;
    const double span =
        has_messages ? std::clamp(gap - kPauseOfMessages, 0.0, kPauseOfMessages / 2) : gap;
    turn.step = span / size(turn);
    end = turn.begin;
  }
  turns_.insert(turns_.begin(), std::move(opening));
  turns_.push_back(std::move(closing));
}

Microseconds Playback::time() const {
  if (Total() > 1 && sent_[0] + sent_[1] + 1 == Total()) return start_ + duration_;
  const Turn& turn = turns_[at_];
  const uint64_t sent = sent_in_turn_[0] + sent_in_turn_[1];
  const double step =
      sent == 1 && !turn.heads[1].empty() ? std::min(turn.step, kPromptReply) : turn.step;
  return start_ + Microseconds(std::llround(turn.begin + step * static_cast<double>(sent)));
}

Packet Playback::Next() {
  constexpr uint64_t kLargestPayload = 65'000;
  Turn& turn = turns_[at_];
  const size_t side = NextSide();
  const FlowEnd& from = ends_[side];
  const FlowEnd& to = ends_[1 - side];
  Packet packet{.time = time(),
                .source = from.address,
                .destination = to.address,
                .source_port = from.port,
                .destination_port = to.port,
                .protocol = protocol_};
  uint64_t carriers = turn.packets[side] - sent_in_turn_[side];
  if (protocol_ == kTcp) {
    packet.flags = Flags(side);
    packet.sequence = 1000 + static_cast<uint32_t>(payload_[side]) +
                      (Did(side, "SH") && (packet.flags & kSyn) == 0 ? 1 : 0);
    packet.acknowledged =
        (packet.flags & kAck) == 0 ? 0 : 1001 + static_cast<uint32_t>(payload_[1 - side]);
    const bool has_close = Did(side, "FR") && sent_[side] + carriers == from.packets;
    if (Did(side, "D")) carriers = (packet.flags & kSyn) != 0 ? 0 : carriers - (has_close ? 1 : 0);
  }
  if (carriers > 0) {
    const std::string& head = turn.heads[side];
    if (sent_in_turn_[side] == 0)
      packet.payload = {reinterpret_cast<const uint8_t*>(head.data()), head.size()};
    packet.payload_bytes = std::max<uint64_t>(
        packet.payload.size(), std::min(kLargestPayload, turn.payload[side] / carriers));
  }
  packet.ip_bytes =
      packet.payload_bytes +
      std::min<uint64_t>(
          100, (from.ip_bytes - std::min(from.ip_bytes, from.payload_bytes)) / from.packets);
  if (protocol_ == kTcp && packet.payload_bytes > 0) packet.flags |= kPush;
  turn.payload[side] -= packet.payload_bytes;
  payload_[side] += packet.payload_bytes;
  ++sent_[side];
  ++sent_in_turn_[side];
  SkipEndedTurns();
  return packet;
}

void Playback::SkipEndedTurns() {
  for (; !done() && sent_in_turn_ == turns_[at_].packets; ++at_) sent_in_turn_ = {};
}

bool Playback::Did(size_t side, std::string_view capitals) const {
  return std::ranges::any_of(capitals, [&](char capital) {
    return history_.find(side == 0 ? capital : static_cast<char>(std::tolower(capital))) !=
           std::string::npos;
  });
}

size_t Playback::NextSide() const {
  const std::array<uint64_t, 2>& packets = turns_[at_].packets;
  const std::array<uint64_t, 2>& sent = sent_in_turn_;
  if (sent[0] == packets[0] || sent[1] == packets[1]) return sent[0] == packets[0] ? 1 : 0;
  if (sent[0] == 0 || sent[1] == 0) return sent[0] == 0 ? 0 : 1;
  const auto progress = [&](size_t side) {
    return static_cast<double>(sent[side] + 1) / static_cast<double>(packets[side]);
  };
  return progress(0) <= progress(1) ? 0 : 1;
}

uint8_t Playback::Flags(size_t side) const {
  const bool is_first = sent_[side] == 0;
  const bool is_last = sent_[side] + 1 == ends_[side].packets;
  const bool goes_on = Did(side, "AD");
  if (Did(side, "SH") && (is_first || !(goes_on || Did(side, "FR"))))
    return Did(side, "S") ? kSyn : kSyn | kAck;
  if (Did(side, "FR") && (is_last || !(goes_on || Did(side, "SH")))) {
    return (Did(side, "F") ? kFin : kRst) | (side == 0 && !goes_on ? 0 : kAck);
  }
  return history_.empty() || history_ == "r" ? 0 : kAck;
}

}  // namespace neuropulse::sim
