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

bool IsFromOriginator(const Packet& packet, const Flow& flow) {
  return packet.source_port == flow.originator.port && packet.source == flow.originator.address;
}

}  // namespace

Meter::Meter(UpdateSink sink, size_t capacity) : sink_(std::move(sink)), capacity_(capacity) {}

// Packets that are a little out of order leave the clock alone. One from long before starts anew,
// so that a wrong date or an older file cannot stop the clock.
void Meter::SetClock(Microseconds time) {
  if (time < now_ - kTimeouts[kNextSegment]) {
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

// A twin repeats the numbers of a flow on another segment, so they do not show that it continues
// it.
FlowSegments::Numbers Meter::CompareNumbers(const Entry& entry, const Packet& packet,
                                            bool has_twin) {
  using enum FlowSegments::Numbers;
  const bool from_originator = IsFromOriginator(packet, entry.flow);
  const bool is_first =
      (from_originator ? entry.flow.originator : entry.flow.responder).packets == 0;
  if (packet.protocol != kTcp)
    return is_first && packet.request_id == entry.request_id ? kAgree : kUnknown;
  if ((is_first || !has_twin) && entry.tcp.IsContinuedBy(packet, from_originator)) return kAgree;
  return (packet.flags & (kSyn | kAck)) != 0 ? kDiffer : kUnknown;
}

// Of flows that fit equally well, the oldest is taken, since replies tend to come in order.
Meter::Entry* Meter::BestFit(const FlowKey& key, const Packet& packet, bool has_twin) {
  constexpr size_t kMostFlowsOfAKey = 256;  // This bounds the work for a packet.
  Entry* best = nullptr;
  FlowSegments::Fit best_fit = FlowSegments::kNone;
  size_t count = 0;
  for (auto [next, end] = entries_.equal_range(key); next != end; ++next, ++count) {
    Entry& entry = next->second;
    const FlowSegments::Fit fit = entry.segments.FitOf(packet, IsFromOriginator(packet, entry.flow),
                                                       CompareNumbers(entry, packet, has_twin));
    if (best == nullptr || fit > best_fit ||
        (fit == best_fit && entry.flow.start <= best->flow.start)) {
      best = &entry;
      best_fit = fit;
    }
  }
  return best_fit != FlowSegments::kNone || count >= kMostFlowsOfAKey ? best : nullptr;
}

// The flow of the original learns the copy's segment, since the reply will come in on that one.
bool Meter::SkipCopy(const FlowKey& key, const Packet& packet, uint32_t first_segment) {
  Packet original = packet;
  original.path.segment = first_segment;
  Entry* entry = BestFit(key, original, /*has_twin=*/true);
  if (entry != nullptr) entry->segments.Add(packet, IsFromOriginator(packet, entry->flow));
  return entry != nullptr;
}

Meter::Entry& Meter::Open(const FlowKey& key, const Packet& packet) {
  if (entries_.size() >= capacity_) {
    // The longest queue is the one that a flood fills.
    End(std::ranges::max_element(queues_, {}, [](const auto& queue) {
          return queue.size();
        })->front());
    ++ended_early_;
  }
  auto& [stored_key, entry] =
      *entries_.emplace(std::piecewise_construct, std::tie(key), std::tuple());
  entry.key = &stored_key;
  entry.request_id = packet.request_id;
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
  has_seen_tags_ = has_seen_tags_ || packet.path.tags > 0;
  const std::optional<RecentPackets::Twin> twin =
      has_seen_tags_ ? recent_.TwinOf(packet) : std::nullopt;
  if (twin && twin->was_forwarded && SkipCopy(key, packet, twin->segment)) {
    ++copies_on_other_segments_;
    return;
  }
  const int times = recent_.Add(packet);
  duplicates_ += 1 - times;
  for (int i = 0; i < times; ++i) Count(key, packet, twin.has_value());
}

void Meter::Count(const FlowKey& key, const Packet& packet, bool has_twin) {
  Entry* found = nullptr;
  if (has_seen_tags_) {
    found = BestFit(key, packet, has_twin);
  } else if (const auto only = entries_.find(key); only != entries_.end()) {
    found = &only->second;
  }
  if (found != nullptr && found->tcp.IsReusedBy(packet)) End(*std::exchange(found, nullptr));
  Entry& entry = found != nullptr ? *found : Open(key, packet);

  Flow& flow = entry.flow;
  // The update comes before the packet, so that the last one always has something new.
  if (IsDue(entry.updated, FlowProgress::Of(flow))) {
    sink_(UpdateOf(entry, false));
    entry.updated = FlowProgress::Of(flow);
  }
  const bool from_originator = IsFromOriginator(packet, flow);
  entry.segments.Add(packet, from_originator);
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
  if (from_originator) entry.messages.Add(packet, flow.start);
  Schedule(entry);
  Dissect(entry, packet, from_originator);
}

// In a flood of long names, flows get theirs from the NameJoin alone, which has a budget.
void Meter::Dissect(Entry& entry, const Packet& packet, bool from_originator) {
  constexpr size_t kMostNameBytes = 8 << 20;
  std::string& name = entry.flow.server_name;
  const size_t others = name_bytes_ - name.size();
  dissector_.Add(packet, from_originator, entry.payload, entry.flow, sink_);
  if (others + name.size() > kMostNameBytes) std::string().swap(name);
  name_bytes_ = others + name.size();
}

FlowUpdate Meter::UpdateOf(const Entry& entry, bool is_last) {
  FlowUpdate update{.flow = entry.flow, .earlier = entry.updated, .is_last = is_last};
  update.flow.state = StateWithoutHandshake(update.flow);
  if (update.flow.protocol == kTcp) entry.tcp.Describe(update.flow);
  entry.messages.Describe(update.flow);
  return update;
}

void Meter::End(Entry& entry) {
  queues_[entry.wait].erase(queues_[entry.wait].iterator_to(entry));
  auto place = entries_.equal_range(*entry.key).first;
  while (&place->second != &entry) ++place;
  const auto node = entries_.extract(place);
  name_bytes_ -= entry.flow.server_name.size();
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
