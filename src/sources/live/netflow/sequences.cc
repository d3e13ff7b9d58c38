#include "sources/live/netflow/sequences.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace neuropulse::netflow {
namespace {

constexpr uint16_t kNumbersMessages = 9;

uint32_t NumbersIn(const StreamKey& key, const MessageCounts& message) {
  return key.version == kNumbersMessages ? 1 : message.records;
}

// Exporters differ from the standards: softflowd's IPFIX counts a message's own records and leaves
// out options. So the step that any way of counting would give is no gap.
bool Follows(const MessageCounts& message, const MessageCounts& before) {
  const uint32_t step = message.sequence - before.sequence;  // It wraps as the numbers do.
  const auto counts = [&](const MessageCounts& one) {
    return step <= one.records && step >= one.records - one.options;
  };
  return step == 1 || counts(before) || counts(message);
}

}  // namespace

void Sequences::Add(const StreamKey& key, const MessageCounts& message) {
  constexpr size_t kMostStreams = 4096;
  constexpr uint32_t kLongestGap = 1 << 24;  // A longer leap is a restart.
  auto place = streams_.lower_bound(key);
  const bool is_new = place == streams_.end() || place->first != key;
  if (is_new) {
    // A neighbour is most likely of the exporter that has too many.
    if (streams_.size() == kMostStreams)
      streams_.erase(place != streams_.begin() ? std::prev(place) : place);
    place = streams_.emplace(key, Stream{message}).first;
  }
  Stream& stream = place->second;
  ++stream.messages;
  stream.records += message.records;
  if (is_new) return;
  const std::optional<MessageCounts> stray = std::exchange(stream.stray, std::nullopt);
  const uint32_t gap = message.sequence - stream.latest.sequence - NumbersIn(key, stream.latest);
  if (Follows(message, stream.latest) || (stray && Follows(message, *stray))) {
    stream.latest = message;
  } else if (gap <= kLongestGap) {
    if (stream.latest.is_whole || key.version == kNumbersMessages) stream.missing[1] += gap;
    stream.latest = message;
  } else if (stream.missing == decltype(stream.missing){}) {
    stream.stray = message;
  } else {
    uint64_t late = NumbersIn(key, message);
    for (uint64_t& missing : stream.missing) {
      const uint64_t found = std::min(missing, late);
      missing -= found;
      late -= found;
    }
  }
}

void Sequences::Tick() {
  for (auto& [key, stream] : streams_) {
    uint64_t lost = std::exchange(stream.missing[0], std::exchange(stream.missing[1], 0));
    if (lost == 0) continue;
    if (key.version == kNumbersMessages)
      lost *= std::max<uint64_t>(1, (stream.records + stream.messages / 2) / stream.messages);
    metrics_.Drop(Loss::kNetflowGap, lost, "from " + key.exporter.ToString());
  }
}

}  // namespace neuropulse::netflow
