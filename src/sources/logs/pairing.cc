#include "sources/logs/pairing.h"

#include <algorithm>
#include <utility>

#include "sources/logs/estimates.h"

namespace neuropulse {
namespace {

constexpr size_t kMostWaiting = 100'000;
constexpr auto kLongestGap = std::chrono::seconds(60);  // Between a record and its reply.

FlowKey KeyOf(const Flow& flow) {
  return {flow.protocol, flow.originator.address, flow.originator.port, flow.responder.address,
          flow.responder.port};
}

Microseconds EndOf(const Flow& flow) { return flow.start + flow.duration; }

uint8_t OwnFlags(const Flow& record) {
  const std::string_view letters = record.history;
  return FlagsOf(letters.substr(0, letters.find(kReplyFlagsFollow)));
}

bool OnlyOpens(const Flow& record) { return (OwnFlags(record) & (kSyn | kAck)) == kSyn; }
bool OnlyResets(const Flow& record) { return (OwnFlags(record) & ~kAck) == kRst; }
bool OnlyAccepts(const Flow& record) {
  return OwnFlags(record) == (kSyn | kAck) && record.originator.packets == 1 &&
         record.responder.packets == 0;
}

bool FromServer(const Flow& record) {
  return ComesFromServer(record.protocol, record.originator.port, record.responder.port);
}

// Times are often whole seconds, or the same for both directions, so flags and ports speak first.
bool IsReply(const Flow& record, const Flow* other) {
  if (IsGroupAddress(record.responder.address)) return false;
  if (other == nullptr) return !OnlyOpens(record) && (OnlyAccepts(record) || FromServer(record));
  if (IsIcmp(record.protocol)) return !IsIcmpRequest(record.protocol, record.originator.port);
  if (OnlyOpens(record) || OnlyOpens(*other)) return !OnlyOpens(record);
  for (const auto is_sign : {OnlyAccepts, FromServer, OnlyResets}) {
    if (is_sign(record) != is_sign(*other)) return is_sign(record);
  }
  if (other->start != record.start) return other->start < record.start;
  return record.originator.port < record.responder.port;  // Clients draw theirs from the top.
}

}  // namespace

Pairing::Pairing(UpdateSink sink) : sink_(std::move(sink)) {}

void Pairing::Add(FlowUpdate&& update) {
  if (update.origin != Origin::kOneWay) return sink_(std::move(update));
  Flow& record = update.flow;
  if (const auto found = index_.find(KeyOf(record)); found != index_.end()) {
    const Flow& old = found->second->record;
    const bool is_reverse = old.originator.address != record.originator.address ||
                            old.originator.port != record.originator.port;
    const bool is_pair =
        is_reverse &&
        std::max(old.start, record.start) - std::min(EndOf(old), EndOf(record)) <= kLongestGap;
    End(found->second, is_pair ? &record : nullptr);
    if (is_pair) return;
  }
  if (index_.size() == kMostWaiting) EndOldest();
  const FlowKey key = KeyOf(record);
  index_.emplace(key, waiting_.insert(waiting_.end(), {std::move(record), ticks_}));
}

void Pairing::End(Queue::iterator waiting, const Flow* reply) {
  Flow flow = waiting->record;
  const bool is_reversed = IsReply(flow, reply);
  index_.erase(KeyOf(flow));
  (waiting->is_patient ? patient_ : waiting_).erase(waiting);

  // Unless it says otherwise, a record that counts both directions has the flags of both.
  const std::string letters = std::exchange(flow.history, "");
  const size_t split = letters.find(kReplyFlagsFollow);
  uint8_t flags = FlagsOf(letters.substr(0, split));
  uint8_t reply_flags = flow.responder.packets > 0 ? FlagsOf(letters.substr(split + 1)) : 0;
  if (reply != nullptr) {
    const Microseconds end = std::max(EndOf(flow), EndOf(*reply));
    flow.start = std::min(flow.start, reply->start);
    flow.duration = end - flow.start;
    flow.originator.packets += reply->responder.packets;
    flow.originator.ip_bytes += reply->responder.ip_bytes;
    flow.responder.packets += reply->originator.packets;
    flow.responder.ip_bytes += reply->originator.ip_bytes;
    reply_flags = FlagsOf(reply->history);
  }
  if (is_reversed) {
    std::swap(flow.originator, flow.responder);
    std::swap(flags, reply_flags);
  }
  EstimatePayload(flow);
  EstimateState(flow, flags, reply_flags);
  sink_({.flow = std::move(flow), .origin = Origin::kLog});
}

void Pairing::Flush() {
  while (!index_.empty()) EndOldest();
}

// An exporter sends both directions at about the same time, unless only one of them closed.
void Pairing::Tick() {
  constexpr uint32_t kUsualWait = 5;
  ++ticks_;
  while (!waiting_.empty() && ticks_ - waiting_.front().since >= kUsualWait) {
    const Flow& record = waiting_.front().record;
    const bool went_on = (FlagsOf(record.history) & (kAck | kPush)) == (kAck | kPush);
    if (went_on && record.responder.packets == 0) {
      waiting_.front().is_patient = true;
      patient_.splice(patient_.end(), waiting_, waiting_.begin());
    } else {
      End(waiting_.begin(), nullptr);
    }
  }
  while (!patient_.empty() && ticks_ - patient_.front().since >= kLongestGap.count()) EndOldest();
}

std::vector<Flow> Pairing::Records() const {
  std::vector<Flow> records;
  for (const Queue* queue : {&patient_, &waiting_}) {
    for (const Waiting& waiting : *queue) records.push_back(waiting.record);
  }
  return records;
}

double Pairing::fill() const { return static_cast<double>(index_.size()) / kMostWaiting; }

}  // namespace neuropulse
