#include "sources/flow_merger.h"

#include <algorithm>
#include <utility>

namespace neuropulse {
namespace {

// A flow's lookup comes before it, but its hello and its request come after its start.
Microseconds DueAt(const FlowUpdate& update) {
  constexpr Microseconds kLeadOfEvents = std::chrono::seconds(10);
  return update.origin == Origin::kEvent ? update.time() - kLeadOfEvents : update.time();
}

}  // namespace

FlowMerger::FlowMerger(UpdateSink sink, size_t inputs) : sink_(std::move(sink)) {
  constexpr size_t kSets = 1 << 15;
  if (inputs > 1) seen_.resize(kSets);
}

Microseconds FlowMerger::TimeOf(const std::deque<FlowUpdate>& waiting) {
  std::array<Microseconds, kLookahead> times{};
  const size_t count = std::min(kLookahead, waiting.size());
  for (size_t i = 0; i < count; ++i) times[i] = DueAt(waiting[i]);
  std::nth_element(times.begin(), times.begin() + count / 2, times.begin() + count);
  return std::min(DueAt(waiting.front()), times[count / 2]);
}

void FlowMerger::Add(size_t input, FlowUpdate&& update) {
  if (seen_.empty()) return sink_(std::move(update));
  Queue& queue = queues_[input];
  queue.waiting.push_back(std::move(update));
  queue.time.reset();
  queue.is_idle = false;
}

void FlowMerger::SetIdle(size_t input, bool is_idle) { queues_[input].is_idle = is_idle; }

bool FlowMerger::Wants(size_t input) const {
  const auto found = queues_.find(input);
  return found == queues_.end() || found->second.waiting.size() < kLookahead;
}

// One log may well have equal rows, as with whole seconds, so only another input's is a copy.
bool FlowMerger::IsCopy(const FlowUpdate& update, size_t input) {
  const uint64_t fingerprint = Fingerprint(update.flow);
  auto& set = seen_[fingerprint % seen_.size()];
  const auto* found = std::ranges::find(set, fingerprint, &Seen::fingerprint);
  if (found != set.end()) return found->input != input;
  std::shift_right(set.begin(), set.end(), 1);
  set.front() = {fingerprint, input};
  return false;
}

// This keeps the copies of a log in step, whatever the order of its rows.
void FlowMerger::DropEqualHeads(const FlowUpdate& update, size_t input) {
  for (auto& [other, queue] : queues_) {
    if (other == input || queue.waiting.empty() || queue.waiting.front().flow != update.flow)
      continue;
    queue.waiting.pop_front();
    queue.time.reset();
    CountCopy(update);
  }
}

// A live input cannot be paused while another catches up, so a long queue goes first.
Microseconds FlowMerger::TurnOf(Queue& queue) {
  constexpr size_t kMostWaiting = 131'072;
  if (queue.waiting.empty()) return Microseconds::max();
  if (queue.waiting.size() > kMostWaiting) return Microseconds::min();
  if (!queue.time) queue.time = TimeOf(queue.waiting);
  return *queue.time;
}

std::optional<size_t> FlowMerger::Pass(Microseconds limit, bool waits) {
  while (true) {
    std::optional<size_t> wanted;
    auto first = queues_.end();
    Microseconds first_time = limit;
    for (auto at = queues_.begin(); at != queues_.end(); ++at) {
      Queue& queue = at->second;
      if (waits && !queue.is_idle && queue.waiting.size() < kLookahead) wanted = at->first;
      if (const Microseconds time = TurnOf(queue); time < first_time) {
        first = at;
        first_time = time;
      }
    }
    if (first == queues_.end() || (wanted && first_time != Microseconds::min())) return wanted;
    auto& [input, queue] = *first;
    FlowUpdate update = std::move(queue.waiting.front());
    queue.waiting.pop_front();
    queue.time.reset();
    DropEqualHeads(update, input);
    IsCopy(update, input) ? CountCopy(update) : sink_(std::move(update));
  }
}

std::optional<size_t> FlowMerger::Release(Microseconds limit) {
  std::erase_if(queues_, [](const auto& entry) {
    return entry.second.is_idle && entry.second.waiting.empty();
  });
  return Pass(limit, /*waits=*/true);
}

void FlowMerger::Flush() { Pass(Microseconds::max(), /*waits=*/false); }

}  // namespace neuropulse
