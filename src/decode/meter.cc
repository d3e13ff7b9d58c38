#include "decode/meter.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace neuropulse {
namespace {

using std::chrono::seconds;

// In the order of Meter::Wait. The first four are Zeek's defaults.
constexpr std::array<Microseconds, 7> kTimeouts = {
    seconds(5), seconds(5), seconds(60), seconds(300), seconds(5), seconds(55), seconds(295)};

// Whether the first packet of a flow is a reply.
bool IsReply(const Packet& packet) {
  if (IsGroupAddress(packet.destination)) return false;
  if ((packet.flags & kSyn) != 0) return (packet.flags & kAck) != 0;
  return ComesFromServer(packet.protocol, packet.source_port, packet.destination_port);
}

}  // namespace

Meter::Meter(UpdateSink sink, size_t capacity) : sink_(std::move(sink)), capacity_(capacity) {}

// Packets that are a little out of order leave the clock alone. One from long before starts anew,
// so that a wrong date or an older file cannot stop the clock.
void Meter::SetClock(Microseconds time) {
  if (time < now_ - kTimeouts[std::exchange(starts_file_, false) ? kAnswer : kNextSegment]) {
    ++clock_restarts_;
    Flush();
    now_ = time;
  }
  now_ = std::max(now_, time);
  while (now_ >= none_due_before_) {
    Entry* next = nullptr;
    for (auto& queue : queues_) {
      if (!queue.empty() && (next == nullptr || queue.front().deadline < next->deadline))
        next = &queue.front();
    }
    none_due_before_ = next != nullptr ? next->deadline : Microseconds::max();
    if (next != nullptr && next->deadline <= now_) Expire(*next);
  }
}

void Meter::Expire(Entry& entry) {
  if (entry.wait != kLull) return End(entry);
  FlowUpdate update = UpdateOf(entry, true);
  entry.updated = FlowProgress::Of(entry.flow);
  entry.had_early_update = true;
  Enqueue(entry, entry.flow.protocol == kTcp ? kLateSegment : kLateDatagram, entry.deadline);
  sink_(std::move(update));
}

Meter::Entry& Meter::Open(const FlowKey& key, const Packet& packet) {
  if (entries_.size() >= capacity_) {
    // The longest queue is the one that a flood fills.
    End(std::ranges::max_element(queues_, {}, [](const auto& queue) {
          return queue.size();
        })->front());
    ++ended_early_;
  }
  auto& [stored_key, entry] = *entries_.try_emplace(key).first;
  entry.key = &stored_key;
  Flow& flow = entry.flow;
  flow.start = packet.time;
  flow.protocol = packet.protocol;
  flow.originator = {packet.source, packet.source_port};
  flow.responder = {packet.destination, packet.destination_port};
  if (IsReply(packet)) {
    std::swap(flow.originator, flow.responder);
    flow.history = "^";
  }
  return entry;
}

void Meter::Schedule(Entry& entry) {
  Wait wait = entry.flow.protocol == kTcp ? kNextSegment : kNextDatagram;
  const Flow& flow = entry.flow;
  const bool is_connection =
      flow.protocol == kTcp && flow.originator.packets > 0 && flow.responder.packets > 0;
  if (ended_ && !entry.had_early_update && !is_connection) wait = kLull;
  if (entry.tcp.IsUnansweredAttempt()) wait = kAnswer;
  if (entry.tcp.IsOver()) wait = kStragglers;
  if (entry.wait == kStragglers || (entry.wait == kAnswer && wait == kAnswer)) return;
  Enqueue(entry, wait, now_);
}

void Meter::Enqueue(Entry& entry, Wait wait, Microseconds from) {
  if (entry.is_linked()) queues_[entry.wait].erase(queues_[entry.wait].iterator_to(entry));
  entry.wait = wait;
  entry.deadline = from + kTimeouts[wait];
  none_due_before_ = std::min(none_due_before_, entry.deadline);
  queues_[wait].push_back(entry);
}

void Meter::Add(const Packet& packet) {
  SetClock(packet.time);
  const FlowKey key(packet.protocol, packet.source, packet.source_port, packet.destination,
                    packet.destination_port);
  const auto found = entries_.find(key);
  const bool is_reused = found != entries_.end() && found->second.tcp.IsReusedBy(packet);
  const bool is_new = is_reused || found == entries_.end();
  if (is_reused) End(found->second);
  Entry& entry = is_new ? Open(key, packet) : found->second;

  Flow& flow = entry.flow;
  // The update comes before the packet, so that the last one always has something new.
  if (IsDue(entry.updated, FlowProgress::Of(flow))) {
    sink_(UpdateOf(entry, false));
    entry.updated = FlowProgress::Of(flow);
  }
  const bool from_originator =
      packet.source_port == flow.originator.port && packet.source == flow.originator.address;
  FlowEnd& sender = from_originator ? flow.originator : flow.responder;
  if (packet.protocol == kUdp && sender.packets == 0) flow.history += from_originator ? 'D' : 'd';
  ++sender.packets;
  sender.ip_bytes += packet.ip_bytes;
  sender.payload_bytes += packet.payload_bytes;
  if (!entry.tcp.BothHaveClosed()) {
    const Microseconds end = std::max(flow.start + flow.duration, packet.time);
    flow.start = std::min(flow.start, packet.time);
    flow.duration = end - flow.start;
  }
  if (packet.protocol == kTcp) entry.tcp.Add(packet, from_originator, flow.history);
  Schedule(entry);
}

FlowUpdate Meter::UpdateOf(const Entry& entry, bool is_last) {
  FlowUpdate update{.flow = entry.flow, .earlier = entry.updated, .is_last = is_last};
  update.flow.state = StateWithoutHandshake(update.flow);
  if (update.flow.protocol == kTcp) entry.tcp.Describe(update.flow);
  return update;
}

void Meter::End(Entry& entry) {
  queues_[entry.wait].erase(queues_[entry.wait].iterator_to(entry));
  const auto node = entries_.extract(*entry.key);
  FlowUpdate update = UpdateOf(entry, !entry.had_early_update);
  if (ended_) ended_(update.flow);
  if (update.is_last || FlowProgress::Of(update.flow).packets > update.earlier.packets)
    sink_(std::move(update));
}

void Meter::Flush() {
  std::vector<Entry*> open;
  for (auto& queue : queues_) {
    for (Entry& entry : queue) open.push_back(&entry);
  }
  std::ranges::stable_sort(open, {}, [](const Entry* entry) { return entry->flow.start; });
  for (Entry* entry : open) End(*entry);
}

}  // namespace neuropulse
